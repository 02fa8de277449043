# `buf generate` makes Go, TypeScript and Python stubs in gen/.
# docs/service/stubs.md says which plugins to install. Delete those of a language that you do not use.
version: v2
inputs:
  - directory: proto
managed:
  enabled: true
  override:
    # The import path of gen/go. Start it with the path of your own module.
    - file_option: go_package_prefix
      value: example/gen/go
plugins:
  - local: protoc-gen-go
    out: gen/go
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: gen/go
    opt: paths=source_relative

  - local: protoc-gen-es
    out: gen/ts
    opt: [target=ts, import_extension=js]

  - local: protoc-gen-py
    out: gen/python
  - local: protoc-gen-connectrpc
    out: gen/python
