"""Converts the compact endpoint's tools with the SDKs of OpenAI and Google, for tests/sdks.

It then passes a task between two agents, with the arguments that a model in strict mode would have to give.
Usage: model_sdks.py URL PLANNER_KEY CODER_KEY
"""

import asyncio
import json
import sys

import jsonschema
from agents import set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp, MCPUtil
from google.genai import types
from google.genai._mcp_utils import mcp_to_gemini_tool

BLANKS = {"string": "", "integer": 0, "boolean": False, "array": []}


def connect(url, key):
    return MCPServerStreamableHttp(
        params={"url": url, "headers": {"Authorization": f"Bearer {key}"}, "timeout": 60},
        client_session_timeout_seconds=60,
    )


def check_for_gemini(tool):
    # The converter drops what Gemini lacks, so the schema must also be one of Gemini's as it stands.
    types.Schema.model_validate(tool.inputSchema)
    converted = mcp_to_gemini_tool(tool).function_declarations[0].parameters
    for name in tool.inputSchema["properties"]:
        argument = converted.properties[name]
        assert argument.type and not argument.any_of, f"{tool.name}.{name} has no single type"
        assert argument.type != types.Type.ARRAY or argument.items.type, f"{tool.name}.{name} has no items"


def strict_schema(server, tool):
    converted = MCPUtil.to_function_tool(tool, server, convert_schemas_to_strict=True)
    schema = converted.params_json_schema
    assert converted.strict_json_schema, f"{tool.name} is not strict"
    assert schema["additionalProperties"] is False
    assert set(schema["required"]) == set(schema["properties"])
    assert all(argument["type"] in BLANKS for argument in schema["properties"].values()), tool.name
    return schema


async def main(url, planner_key, coder_key):
    set_tracing_disabled(True)
    async with connect(url, planner_key) as planner, connect(url, coder_key) as coder:
        schemas = {}
        for tool in await planner.list_tools():
            check_for_gemini(tool)
            schemas[tool.name] = strict_schema(planner, tool)

        async def call(server, tool, **used):
            unused = {name: BLANKS[argument["type"]] for name, argument in schemas[tool]["properties"].items()}
            jsonschema.validate(unused | used, schemas[tool])
            reply = await server.call_tool(tool, unused | used)
            assert not reply.isError, reply.content[0].text
            return json.loads(reply.content[0].text)

        await call(planner, "create_task", to="Coder", title="T", description="D", result_schema='{"type":"object"}')
        received = await call(coder, "list_tasks")
        await call(coder, "complete_task", id=received["tasks"][0]["id"], result_json='{"summary":"Safe."}')
        news = await call(planner, "wait")
        print("the result is", json.dumps(news["tasks"][0]["result"]))


asyncio.run(main(*sys.argv[1:]))
