"""Every RPC, with the plain values that it takes and gives."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass

from fairverse import api
from fairverse.v1 import gateway_pb2, generator_pb2, retrieval_pb2, sentiment_pb2, styletransfer_pb2

In = TypeVar("In", bound=api.Request)
Out = TypeVar("Out")

GATEWAY = gateway_pb2.DESCRIPTOR.services_by_name["GatewayService"]
MODEL_SERVICES: dict[str, ServiceDescriptor] = {
    "sentiment": sentiment_pb2.DESCRIPTOR.services_by_name["SentimentService"],
    "styletransfer": styletransfer_pb2.DESCRIPTOR.services_by_name["StyleTransferService"],
    "generator": generator_pb2.DESCRIPTOR.services_by_name["GeneratorService"],
    "retrieval": retrieval_pb2.DESCRIPTOR.services_by_name["RetrievalService"],
}
MODEL_HEADER = "fairverse-model"
RETRY_HEADER = "retry-after"


@dataclass(frozen=True)
class Call(Generic[In, Out]):
    name: str
    request: type[In]
    response: type[Out]
    streams: bool = False
    """Server streaming: any number of responses to one request."""

    def messages(self, service: ServiceDescriptor) -> tuple[Any, Any]:
        """The proto classes of its request and its response."""
        method = service.methods_by_name[self.name]
        return GetMessageClass(method.input_type), GetMessageClass(method.output_type)


SUGGEST = Call("Suggest", api.SuggestRequest, api.SuggestResponse)
WRITE = Call("Write", api.WriteRequest, api.SuggestResponse)
WRITE_STREAM = Call("WriteStream", api.WriteRequest, api.WriteEvent, streams=True)
RHYMES = Call("Rhymes", api.RhymesRequest, api.RhymesResponse)
SEARCH = Call("Search", api.SearchRequest, api.Suggestions)
SEARCH_MANY = Call("SearchMany", api.SearchManyRequest, api.SearchManyResponse)
GENERATE = Call("Generate", api.GenerateRequest, api.GenerateResponse, streams=True)
SAMPLE = Call("Sample", api.SampleRequest, api.Suggestions)
SCORE = Call("Score", api.TextsRequest, api.ScoreResponse)
REGARD = Call("Regard", api.RegardRequest, api.RegardResponse)
TRANSFER = Call("Transfer", api.TransferRequest, api.TransferResponse)
AUGMENT = Call("Augment", api.AugmentRequest, api.AugmentResponse)
SCAN = Call("Scan", api.TextsRequest, api.ScanResponse)
SWAP = Call("Swap", api.SwapRequest, api.SwapResponse)
LIST_POETS = Call("ListPoets", api.Request, api.ListPoetsResponse)
DESCRIBE_BUNDLE = Call("DescribeBundle", api.Request, api.BundleInfo)
DESCRIBE_MODEL = Call("DescribeModel", api.Request, api.ModelInfo)
