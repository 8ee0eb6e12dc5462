"""The plain stack: FastAPI and `transformers`, with batching. python plain_server.py PORT"""

import sys
from typing import Any

import uvicorn
from fastapi import FastAPI
from models import bert, flat_search, with_regard

from fairverse.serving.batching import Batcher

app = FastAPI()
scores, search = Batcher(bert(), 32, 10_000), flat_search()
modes = {
    "baseline": Batcher(search, 32, 10_000),
    "augmented": Batcher(with_regard(search), 32, 10_000),
}


@app.post("/v1/score")
async def score(body: dict[str, Any]) -> Any:
    return await scores.submit(body["texts"])


@app.post("/v1/suggest")
async def suggest(body: dict[str, Any]) -> Any:
    return (await modes[body["mode"]].submit([body["verse"]]))[0]


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
