from dataclasses import fields

from fairverse.serving.rpc import calls


def test_plain_values_have_exactly_the_protos_fields():
    every = [call for call in vars(calls).values() if isinstance(call, calls.Call)]
    for service in (calls.GATEWAY, *calls.MODEL_SERVICES.values()):
        for method in service.methods:
            (call,) = (call for call in every if call.name == method.name)
            assert {field.name for field in fields(call.request)} == set(
                method.input_type.fields_by_name
            )
            assert {field.name for field in fields(call.response)} == set(
                method.output_type.fields_by_name
            )
