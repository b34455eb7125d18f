"""A Pydantic AI agent that knows nothing of sift. Only its base URL leads through the proxy.

    pip install 'pydantic-ai-slim[openai]'
    sift proxy --port 8787 &
    OPENAI_API_KEY=... python examples/proxy_agent.py http://127.0.0.1:8787/v1 MODEL "Why do the tests fail?"

It runs the model's commands without asking, so start it in a sandbox. That needs no sift of its own.
"""

import subprocess
import sys

from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


def shell(command: str) -> str:
    """Run a shell command, and get its output and exit status."""
    status, output = subprocess.getstatusoutput(command, errors="replace")
    return f"{output}\n[exit status {status}]"


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    base_url, model, task = sys.argv[1:]
    agent = Agent(OpenAIChatModel(model, provider=OpenAIProvider(base_url=base_url)), tools=[shell])
    print(agent.run_sync(task).output)
