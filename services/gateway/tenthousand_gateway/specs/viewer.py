"""The page at /docs: Litestar's Swagger UI, whose files the browser gets from a CDN.

The browser game keeps guests' tokens in this origin's localStorage. So the browser accepts only
files with the hashes below, and runs them in a sandbox that has an origin of its own and can send
no request. The page therefore holds the whole document, and has no "Try it out".
"""

import base64
import hashlib
import re
from typing import Any, NamedTuple

from litestar import Request
from litestar.openapi.plugins import SwaggerRenderPlugin

# package.json has the same version, and the tests check these hashes against its files.
_SWAGGER = SwaggerRenderPlugin(version="5.36.0")
_STYLE_HASH = "sha384-z/AtSaOHGn5MJ5auAHXUypohywlIWLBZo1jeGmhdpVIbCnFhxAH92cwdV41oyINc"
_SCRIPT_HASH = "sha384-fUpRgC19yPykTqzdrUbdAg8NTiu16NEKf9U12J+IJWCg8/1mEI8f2+PEIz60Wyd+"

# The CDN's files come after the links, so that the links show even while the CDN is silent.
_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Ten Thousand API</title>
<link rel="icon" href="data:,">
<style>
  body {{ margin: 0; font-family: sans-serif }}
  body > header {{ max-width: 1420px; margin: auto; padding: 0 20px }}
  body:has(.swagger-ui) #not-loaded, #viewer .scheme-container {{ display: none }}
</style>
<header>
  <p><a href="{base_path}/openapi.json">openapi.json</a> describes the HTTP routes, and
  <a href="{base_path}/asyncapi.json">asyncapi.json</a> the sockets, the streams and NATS.</p>
  <p id="not-loaded">The viewer has not loaded. It needs JavaScript, and files from
  cdn.jsdelivr.net. The two documents hold all that it would show.</p>
</header>
<link rel="stylesheet" href="{viewer.css_url}" integrity="{style_hash}" crossorigin>
<script src="{viewer.js_url}" integrity="{script_hash}" crossorigin></script>
<main id="viewer"><div id="swagger-container"></div></main>
<script>{start}</script>
</html>
"""


class ViewerPage(NamedTuple):
    html: str
    content_security_policy: str


def viewer_page(
    request: Request[Any, Any, Any], document: dict[str, Any], base_path: str
) -> ViewerPage:
    """Litestar's own page has no place for hashes, so only its URLs and its script are used."""
    rendered = _SWAGGER.render(request, document).decode()
    (start,) = re.findall("<script type='text/javascript'>(.*)</script>", rendered, re.DOTALL)
    start = start.replace("deepLinking: true,", "deepLinking: true, supportedSubmitMethods: [],")
    start_hash = base64.b64encode(hashlib.sha256(start.encode()).digest()).decode()
    html = _PAGE.format(
        base_path=base_path,
        viewer=_SWAGGER,
        style_hash=_STYLE_HASH,
        script_hash=_SCRIPT_HASH,
        start=start,
    )
    policy = (
        "sandbox allow-scripts; default-src 'none'; "
        f"script-src {_SWAGGER.js_url} 'sha256-{start_hash}'; "
        f"style-src {_SWAGGER.css_url} 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    return ViewerPage(html, policy)
