"""Calls the tools that the manual's recipe doesn't, with PyPI's MCP client."""

import asyncio
import sys

from mcp import Client, StdioServerParameters


async def main(path: str) -> None:
    async with Client(
        StdioServerParameters(command="vlmocr", args=["mcp", "--root", "."])
    ) as client:
        print(
            "tools:", *sorted(tool.name for tool in (await client.list_tools()).tools)
        )
        for tool, arguments in (
            ("list_documents", {}),
            ("search_document", {"path": path, "query": "quay"}),
            ("view_page", {"path": path, "page": 1}),
        ):
            (content,) = (await client.call_tool(tool, arguments)).content
            print(content.text if content.type == "text" else content.mime_type)


asyncio.run(main(sys.argv[1]))
