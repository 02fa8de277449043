"""HAProxy, running the configuration that deploy/ ships."""

from grpc import insecure_channel
from rungs.v1.solver_pb2_grpc import SolverServiceStub

from . import ROOT
from .process import Process, free_port, is_listening


class Balancer(Process):
    def __init__(self, folder, replicas):
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}"
        self.solver = SolverServiceStub(insecure_channel(self.address))
        self.http_port = free_port()
        self.http_address = f"127.0.0.1:{self.http_port}"
        env = {"BALANCER_LISTEN": self.address, "BALANCER_HTTP_LISTEN": self.http_address}
        for number, replica in enumerate(replicas, 1):
            env[f"REPLICA_{number}"] = replica.address
            env[f"REPLICA_{number}_HTTP"] = replica.http_address
            env[f"REPLICA_{number}_METRICS_PORT"] = str(replica.metrics_port)
        command = ["haproxy", "-db", "-f", ROOT / "deploy/haproxy.cfg"]
        super().__init__(command, folder / "haproxy.log", env)

    def is_ready(self):
        return is_listening(self.port) and is_listening(self.http_port)
