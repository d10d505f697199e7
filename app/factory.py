"""The Flask application."""

from flask import Flask, Response, request
from flask_cors import CORS
from werkzeug.middleware.proxy_fix import ProxyFix

from agents.kinds import load_plugins
from app import console, problems
from app.context import Web
from app.routes import sockets
from app.routing import api
from config.settings import Settings

EXPOSED = ["Content-Disposition", "Page-Size", "Retry-After"]
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(settings: Settings) -> Flask:
    load_plugins(settings.plugins)
    app = Flask(__name__, static_folder=None)
    app.config["SOCK_SERVER_OPTIONS"] = sockets.OPTIONS
    app.extensions["datamill"] = Web(settings)
    app.register_blueprint(api)
    app.register_blueprint(sockets.blueprint)
    app.register_blueprint(console.blueprint)
    app.after_request(_protect)
    problems.register(app)
    if origins := settings.cors_origins:
        CORS(app, resources=r"/api/*", origins=origins, expose_headers=EXPOSED, max_age=600)
    if hops := settings.trusted_proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=hops, x_proto=hops)  # type: ignore[method-assign]
    return app


def _protect(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if request.blueprint != console.blueprint.name:
        response.headers["Cache-Control"] = "no-store"
    return response
