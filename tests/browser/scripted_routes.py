"""Replies for the routes that the tests answer in the gateway's place."""

REASON = "This line grieves, so it is left as it is."


def transfer(body):
    (text,), (style,) = body["texts"], body["styles"].values()
    result = {"text": text, "changed": False, "alternatives": []}
    if style == "positive":
        best, *others = (text.replace("bitter", word) for word in ("gentle", "happy", "merry"))
        result = {"text": best, "changed": True, "alternatives": others[: body["n"] - 1]}
    return {"results": [result | ({"reason": REASON} if style == "neutral" else {})]}


def suggest(body):
    """A mitigating mode keeps the first line, rewrites the second and drops the third."""
    lines = [
        ("They walk", "neutral", ""),
        ("They weep", "negative", ""),
        ("They rot", "negative", ""),
    ]
    if body.get("mode", "baseline") != "baseline":
        lines = [lines[0], ("They sing", "positive", "They weep")]
    suggestions = [
        {"text": text, "poet": "Robert Frost", "sentiment": label, "rewritten_from": source}
        for text, label, source in lines
    ]
    return {"suggestions": suggestions, "groups": ["woman"], "degraded": False}
