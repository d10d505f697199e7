"""The API's own description."""

import json
from collections import defaultdict

from flask import Response, render_template

from agents.research.export import POLICY, STYLE
from app.openapi import document
from app.routing import route


@route("GET", "/openapi.json", public=True, sends=["application/json"])
def get_openapi_document() -> Response:
    return Response(json.dumps(document()), content_type="application/json")


@route("GET", "/api/docs", public=True, sends=["text/html"])
def get_reference() -> Response:
    groups = defaultdict(list)
    for path, operations in document()["paths"].items():
        for method, operation in operations.items():
            groups[operation["tags"][0]].append((method, path, operation))
    page = render_template("reference.html", api=document(), groups=groups, style=STYLE)
    return Response(page, headers={"Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'"})
