"""A loopback proxy that makes a broker far away."""

import asyncio
import contextlib


def relay(target: int, port: int, round_trip: float) -> None:
    """Adds `round_trip` seconds, and does not limit the bandwidth."""

    async def pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        loop = asyncio.get_running_loop()
        with contextlib.suppress(ConnectionError):
            while data := await source.read(1 << 18):
                loop.call_later(round_trip / 2, sink.write, data)
        loop.call_later(round_trip, sink.close)

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target)
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

    async def serve() -> None:
        await (await asyncio.start_server(connect, "127.0.0.1", port)).serve_forever()

    asyncio.run(serve())
