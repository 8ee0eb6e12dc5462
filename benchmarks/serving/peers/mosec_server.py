"""mosec, with a worker for each core. python mosec_server.py --address 127.0.0.1 --port PORT"""

from typing import Any

from models import our_classifier
from mosec import Server, Worker

from fairverse.serving.host import threads


class Score(Worker):
    def __init__(self) -> None:
        self._model = our_classifier()

    def forward(self, bodies: list[dict[str, Any]]) -> list[Any]:
        return self._model([body["texts"][0] for body in bodies])


if __name__ == "__main__":
    server, workers = Server(), threads()
    one_thread = [{"FAIRVERSE_THREADS": "1"}] * workers
    server.append_worker(
        Score, workers, max_batch_size=64, max_wait_time=3, env=one_thread, route="/v1/score"
    )
    server.run()
