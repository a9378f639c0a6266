"""Check traffic against the API's documents. Unlike a client, reject any unknown field."""

import copy
import json
import re

import jsonschema_rs


class Document:
    def __init__(self, document, *, strict=True):
        self.whole = document
        self._schemas = copy.deepcopy(document["components"]["schemas"])
        self._validators = {}
        self._strict = strict
        if strict:
            for schema in self._schemas.values():
                _forbid_unknown_fields(schema)

    def follow(self, part):
        while "$ref" in part:
            steps, part = part["$ref"].split("/")[1:], self.whole
            for step in steps:
                part = part[step]
        return part

    def faults(self, schema, value):
        key = json.dumps(schema)
        if key not in self._validators:
            if self._strict:  # a union may spell its members out
                for member in (schema := json.loads(key)).get("oneOf", ()):
                    _forbid_unknown_fields(member)
            rooted = schema | {"components": {"schemas": self._schemas}}
            self._validators[key] = jsonschema_rs.Draft202012Validator(
                rooted, validate_formats=True
            )
        return [error.message for error in self._validators[key].iter_errors(value)]

    def check(self, schema, value):
        assert not (faults := self.faults(schema, value)), (faults, value)


class OpenApi(Document):
    def operations(self):
        for path, methods in self.whole["paths"].items():
            for method, operation in methods.items():
                yield path, method.upper(), operation

    def operation_for(self, request):
        fitting = [
            (path.count("{"), operation)
            for path, method, operation in self.operations()
            if method == request.method and _fits(path, request.url.path, "[^/]+")
        ]
        assert fitting, f"{request.method} {request.url.path} is not documented"
        return min(fitting, key=lambda each: each[0])[1]

    def check_exchange(self, response, text):
        """Check a response, whose body is `text`, and its request. Returns the operation's id."""
        request, status = response.request, str(response.status_code)
        operation = self.operation_for(request)
        assert status in operation["responses"], f"{status} is not documented for {request.url}"
        answer = self.follow(operation["responses"][status])
        headers = answer.get("headers", {})
        assert all(name in response.headers for name in headers if headers[name].get("required"))
        if text or "content" in answer:
            media_type = response.headers["content-type"].partition(";")[0]
            sent_as = list(answer.get("content", ()))[:1]  # a second type is only for generators
            assert [media_type] == sent_as, f"{media_type} is not documented"
            self._check_body(answer["content"][media_type], media_type, text)
        if response.is_success:
            self._check_request(operation, request)
        return operation["operationId"]

    def _check_body(self, content, media_type, text):
        if media_type == "application/x-ndjson":
            for line in text.splitlines():
                self.check(content["x-itemSchema"], json.loads(line))
        elif media_type == "text/event-stream":
            for event in streamed(text):
                self.check(content["x-itemSchema"], event)
        else:
            self.check(content["schema"], json.loads(text) if "json" in media_type else text)

    def _check_request(self, operation, request):
        named = {each["name"] for each in operation["parameters"] if each["in"] == "query"}
        assert set(request.url.params) <= named
        if request.content:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            self.check(schema, json.loads(request.content))
        else:
            assert not operation.get("requestBody", {}).get("required")
        if "authorization" not in request.headers:
            assert not operation["security"] or {} in operation["security"]


class AsyncApi(Document):
    def carried(self):
        """Each message that can go each way, as `(channel, action, name)`, with its schema."""
        for operation in self.whole["operations"].values():
            ways = [(operation, operation["action"])]
            if "reply" in operation:
                ways += [(operation["reply"], "receive" if ways[0][1] == "send" else "send")]
            for way, action in ways:
                channel = way["channel"]["$ref"].rpartition("/")[2]
                for message in map(self.follow, way["messages"]):
                    yield (channel, action, message["name"]), message["payload"]

    def channel_at(self, address):
        fitting = [
            name
            for name, channel in self.whole["channels"].items()
            if channel["address"] and _fits(channel["address"], address, "[^/.]+")
        ]
        assert len(fitting) == 1, f"{address} is not documented"
        return fitting[0]

    def check_message(self, channel, action, value):
        """Returns the one documented message that the value matches."""
        known = {key: schema for key, schema in self.carried() if key[:2] == (channel, action)}
        fitting = [key for key, schema in known.items() if not self.faults(schema, value)]
        assert len(fitting) == 1, f"not documented on {channel}: {value}"
        return fitting[0]


def streamed(text):
    return [json.loads(data) for data in re.findall("^data: (.*)\n", text, re.MULTILINE)]


def _fits(template, address, one_part):
    return re.fullmatch(one_part.join(map(re.escape, re.split("{.*?}", template))), address)


def _forbid_unknown_fields(schema):
    if "properties" in schema:
        schema["additionalProperties"] = False
        for field in schema["properties"].values():
            _forbid_unknown_fields(field)
