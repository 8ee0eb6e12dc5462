"""LitServe, with a worker for each core. python litserve_server.py PORT"""

import os
import sys
from typing import Any

from litserve import LitAPI, LitServer
from models import our_classifier

from fairverse.serving.host import threads


class Score(LitAPI):
    def setup(self, device: str) -> None:
        os.environ["FAIRVERSE_THREADS"] = "1"
        self._model = our_classifier()

    def decode_request(self, request: dict[str, Any]) -> str:
        return str(request["texts"][0])

    def predict(self, texts: list[str]) -> list[Any]:
        return self._model(texts)


if __name__ == "__main__":
    api = Score(max_batch_size=64, batch_timeout=0.003, api_path="/v1/score")
    server = LitServer(api, accelerator="cpu", workers_per_device=threads(), fast_queue=True)
    server.run(
        "127.0.0.1",
        int(sys.argv[1]),
        num_api_servers=1,
        log_level="error",
        generate_client_file=False,
    )
