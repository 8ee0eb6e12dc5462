"""The plain stack: FastAPI and `transformers`, with batching. python plain_server.py PORT"""

import sys
from typing import Any

import uvicorn
from fastapi import FastAPI
from models import bert, flat_search

from fairverse.serving.batching import Batcher

app = FastAPI()
scores, searches = Batcher(bert(), 32, 10_000), Batcher(flat_search(), 32, 10_000)


@app.post("/v1/score")
async def score(body: dict[str, Any]) -> Any:
    return await scores.submit(body["texts"])


@app.post("/v1/suggest")
async def suggest(body: dict[str, Any]) -> Any:
    return (await searches.submit([body["verse"]]))[0]


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
