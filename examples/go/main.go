// Prints every shortest ladder for each pair of words on stdin, asking for them as columns.
// docs/service/stubs.md says what to install.
//
//	buf generate && go mod init example && go mod tidy
//	echo cold warm | go run ./examples/go 127.0.0.1:50051
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"

	rungsv1 "example/gen/go/rungs/v1"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("give the server's address, such as 127.0.0.1:50051")
	}
	begins, ends, err := readPairs(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	if err := solve(os.Args[1], begins, ends); err != nil {
		log.Fatal(err)
	}
}

func readPairs(input io.Reader) (begins, ends []string, err error) {
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		words := strings.Fields(lines.Text())
		if len(words) != 2 {
			return nil, nil, fmt.Errorf("line %d does not have two words", len(begins)+1)
		}
		begins, ends = append(begins, words[0]), append(ends, words[1])
	}
	return begins, ends, lines.Err()
}

// solve sends the pairs as one batch, which may hold 100,000, and prints a line for each.
func solve(address string, begins, ends []string) error {
	// Debian 12's grpc has only these forms of grpc.NewClient and insecure.NewCredentials.
	connection, err := grpc.Dial(address, grpc.WithInsecure())
	if err != nil {
		return err
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()

	stream, err := rungsv1.NewSolverServiceClient(connection).Solve(ctx)
	if err != nil {
		return err
	}
	err = stream.Send(&rungsv1.SolveRequest{
		Output: rungsv1.Output_OUTPUT_ALL_LADDERS,
		PackedQueries: &rungsv1.PackedQueries{
			Begins: strings.Join(begins, "\n"),
			Ends:   strings.Join(ends, "\n"),
		},
	})
	// io.EOF means that the server has ended the call, and Recv then says why.
	if err != nil && err != io.EOF {
		return err
	}
	if err := stream.CloseSend(); err != nil {
		return err
	}

	var ladders []string
	for {
		response, err := stream.Recv()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		columns := response.GetPackedAnswers()
		lines := strings.Split(columns.GetText(), "\n")
		for i, outcome := range columns.GetOutcomes() {
			count := columns.LineCounts[i]
			ladders, lines = append(ladders, lines[:count]...), lines[count:]
			// The next message has more ladders of this answer.
			if columns.Continues && i == len(columns.Outcomes)-1 {
				break
			}
			query := int(columns.FirstIndex) + i
			row := []string{begins[query], ends[query], outcome.String(), fmt.Sprint(columns.LadderCounts[i])}
			fmt.Println(strings.Join(append(row, ladders...), "\t"))
			ladders = nil
		}
	}
}
