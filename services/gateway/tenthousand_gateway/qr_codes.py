"""QR codes of links to this service. Making one takes milliseconds, so it runs in a thread."""

import asyncio
import io

import segno


async def qr_svg(link: str) -> bytes:
    svg = io.BytesIO()
    await asyncio.to_thread(lambda: _qr(link).save(svg, kind="svg", light="#fff", omitsize=True))
    return svg.getvalue()


async def qr_rows(link: str) -> list[str]:
    return ["".join(map(str, row)) for row in (await asyncio.to_thread(_qr, link)).matrix]


def _qr(link: str) -> segno.QRCode:
    return segno.make_qr(link, error="m")
