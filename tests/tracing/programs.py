"""Small agents on the real clients and frameworks. None knows of ctxprof. Each returns what it would print."""

import asyncio
import json

KEY = "not-a-real-key-5f2c"
SYSTEM = "Be brief."
QUESTION = "How warm is Oslo?"
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
CLAUDE, GPT, GEMINI = "claude-sonnet-4-6", "gpt-4.1", "gemini-2.5-flash"


def weather(city: str) -> str:
    """The temperature in a city."""
    return f"21 degrees in {city}"


def anthropic_loop(url, stream, question=QUESTION, system=SYSTEM, tool=weather, model=CLAUDE):
    import anthropic

    client, said = anthropic.Anthropic(api_key=KEY, base_url=url), []
    tools = [{"name": "weather", "input_schema": SCHEMA}]
    request = {"model": model, "max_tokens": 99, "system": system, "tools": tools}
    messages = [{"role": "user", "content": question}]
    while True:
        if stream:
            with client.messages.stream(messages=messages, **request) as events:
                said += events.text_stream
                reply = events.get_final_message()
        else:
            reply = client.messages.create(messages=messages, **request)
        call = reply.content[0]
        if reply.stop_reason != "tool_use":
            return said or [call.text]
        result = {"type": "tool_result", "tool_use_id": call.id, "content": tool(**call.input)}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]


def anthropic_runner(url, stream):
    import anthropic

    @anthropic.beta_async_tool(name="weather")
    async def tool(city: str) -> str:
        """The temperature in a city."""
        return weather(city)

    async def main():
        async with anthropic.AsyncAnthropic(api_key=KEY, base_url=url) as client:
            messages = [{"role": "user", "content": QUESTION}]
            runner = client.beta.messages.tool_runner(
                model=CLAUDE, max_tokens=99, system=SYSTEM, tools=[tool], messages=messages, stream=stream
            )
            return [(await runner.until_done()).content[0].text]

    return asyncio.run(main())


def openai_chat(url, stream, library="httpx2", system=SYSTEM):
    import openai

    client, said = openai.OpenAI(api_key=KEY, base_url=url, http_client=__import__(library).Client()), []
    request = {"model": GPT, "tools": [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}]}
    messages = [{"role": "system", "content": system}, {"role": "user", "content": QUESTION}]
    while True:
        if stream:
            with client.chat.completions.stream(messages=messages, **request) as events:
                said += [event.delta for event in events if event.type == "content.delta"]
                message = events.get_final_completion().choices[0].message
        else:
            message = client.chat.completions.create(messages=messages, **request).choices[0].message
        if not message.tool_calls:
            return said or [message.content]
        call = message.tool_calls[0]
        result = weather(**json.loads(call.function.arguments))
        messages += [message, {"role": "tool", "tool_call_id": call.id, "content": result}]


def openai_on_httpx(url, stream):
    return openai_chat(url, stream, "httpx")


def openai_stored_responses(url, stream, system=SYSTEM, question=QUESTION):
    import openai

    async def main(client):
        request = {"model": GPT, "instructions": system, "input": question, "include": ["reasoning.encrypted_content"]}
        request["tools"], said = [{"type": "function", "name": "weather", "parameters": SCHEMA}], []
        async with client:
            while True:
                reply = await client.responses.create(stream=stream, **request)
                if stream:
                    events = [event async for event in reply]
                    said += [event.delta for event in events if event.type == "response.output_text.delta"]
                    reply = events[-1].response
                assert reply.instructions == system
                if (call := reply.output[0]).type != "function_call":
                    return said or [reply.output_text]
                result = {"type": "function_call_output", "call_id": call.call_id, "output": weather("Oslo")}
                request |= {"input": [result], "previous_response_id": reply.id}

    return asyncio.run(main(openai.AsyncOpenAI(api_key=KEY, base_url=url)))


def gemini_client(url):
    from google import genai

    return genai.Client(api_key=KEY, vertexai=False, http_options={"base_url": url})


def gemini(url, stream, system=SYSTEM):
    request = {"model": GEMINI, "contents": QUESTION, "config": {"system_instruction": system, "tools": [weather]}}
    with gemini_client(url) as client:
        models = client.models
        chunks = models.generate_content_stream(**request) if stream else [models.generate_content(**request)]
        return [part.text for chunk in chunks for part in chunk.parts if part.text]


def gemini_on_aiohttp(url, stream):
    async def main(client):
        assert client._api_client._use_aiohttp()
        async with client.aio as aio:
            chat = aio.chats.create(model=GEMINI, config={"system_instruction": SYSTEM, "tools": [weather]})
            if not stream:
                return [(await chat.send_message(QUESTION)).text]
            chunks = [chunk async for chunk in await chat.send_message_stream(QUESTION)]
            return [part.text for chunk in chunks for part in chunk.parts if part.text]

    return asyncio.run(main(gemini_client(url)))


def langgraph_agent(model, stream):
    from langchain.agents import create_agent

    agent, task = create_agent(model, [weather], system_prompt=SYSTEM), {"messages": [("user", QUESTION)]}
    if not stream:
        return [agent.invoke(task)["messages"][-1].text]
    return [one.text for one, _ in agent.stream(task, stream_mode="messages") if one.type != "tool" and one.text]


def langchain_anthropic(url, stream):
    from langchain_anthropic import ChatAnthropic

    return langgraph_agent(ChatAnthropic(model=CLAUDE, api_key=KEY, base_url=url), stream)


def langchain_openai(url, stream):
    from langchain_openai import ChatOpenAI

    return langgraph_agent(ChatOpenAI(model=GPT, api_key=KEY, base_url=url), stream)


def pydantic_agent(model, stream):
    from pydantic_ai import Agent

    async def main():
        async with Agent(model, instructions=SYSTEM, tools=[weather]) as agent:
            if not stream:
                return [(await agent.run(QUESTION)).output]
            async with agent.run_stream(QUESTION) as result:
                return [text async for text in result.stream_text(delta=True, debounce_by=None)]

    return asyncio.run(main())


def pydantic_anthropic(url, stream):
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    return pydantic_agent(AnthropicModel(CLAUDE, provider=AnthropicProvider(api_key=KEY, base_url=url)), stream)


def pydantic_responses(url, stream):
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    return pydantic_agent(OpenAIResponsesModel(GPT, provider=OpenAIProvider(api_key=KEY, base_url=url)), stream)


def pydantic_gemini(url, stream):
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    return pydantic_agent(GoogleModel(GEMINI, provider=GoogleProvider(api_key=KEY, base_url=url)), stream)


def openai_agents(url, stream):
    import agents
    import openai

    async def main():
        agents.set_tracing_disabled(True)
        async with openai.AsyncOpenAI(api_key=KEY, base_url=url) as client:
            model = agents.OpenAIResponsesModel(GPT, client)
            agent = agents.Agent("forecaster", instructions=SYSTEM, model=model, tools=[agents.function_tool(weather)])
            if not stream:
                return [(await agents.Runner.run(agent, QUESTION)).final_output]
            events = agents.Runner.run_streamed(agent, QUESTION).stream_events()
            raw = [event.data async for event in events if event.type == "raw_response_event"]
            return [event.delta for event in raw if event.type == "response.output_text.delta"]

    return asyncio.run(main())
