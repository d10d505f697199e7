"""The web console: one page, whose modules use the public API as any client does."""

from flask import Blueprint, Response, render_template

from app.console import markdown
from app.context import web

# No string can become markup or script (Trusted Types), and nothing is fetched from another origin.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)

blueprint = Blueprint(
    "console", __name__, static_folder="static", static_url_path="/console", template_folder="templates"
)
blueprint.add_url_rule("/console/markdown", view_func=markdown.parse, methods=["POST"])


@blueprint.get("/")
def page() -> Response:
    html = render_template("console.html", signup=web().settings.signup)
    return Response(html, headers={"Content-Security-Policy": POLICY, "Cache-Control": "no-cache"})
