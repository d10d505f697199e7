"""Tokens from another issuer, such as Supabase."""

from typing import Any, NamedTuple
from uuid import NAMESPACE_URL, UUID, uuid5

import jwt
from werkzeug.exceptions import ServiceUnavailable, Unauthorized

from config.errors import SetupError
from config.settings import Settings

PUBLIC_KEY_ALGORITHMS = ["RS256", "PS256", "ES256", "EdDSA"]
CLOCK_SKEW_SECONDS = 30


class Visitor(NamedTuple):
    """An account is found by issuer and subject. An e-mail address that a token claims opens none."""

    id: UUID
    name: str


class Issuer:
    def __init__(self, settings: Settings) -> None:
        if not settings.auth_audience or bool(settings.auth_secret) == bool(settings.auth_jwks_url):
            raise SetupError(
                "With DATAMILL_AUTH_ISSUER, set DATAMILL_AUTH_AUDIENCE, "
                "and either DATAMILL_AUTH_JWKS_URL or DATAMILL_AUTH_SECRET."
            )
        self._settings = settings
        self._keys = jwt.PyJWKClient(settings.auth_jwks_url, timeout=5) if settings.auth_jwks_url else None

    def issued(self, token: str) -> bool:
        """By the token's own word, which `visitor` then checks."""
        try:
            return (
                jwt.decode(token, options={"verify_signature": False}).get("iss")
                == self._settings.auth_issuer
            )
        except jwt.InvalidTokenError:
            return False

    def visitor(self, token: str) -> Visitor:
        try:
            claims = self._claims(token)
        except jwt.PyJWKClientConnectionError:
            raise ServiceUnavailable("The issuer's keys could not be fetched. Try again shortly.") from None
        except jwt.PyJWTError as error:
            raise Unauthorized(f"The issuer's token is not valid: {str(error)[:200]}.") from None
        if claims.get("is_anonymous") or not claims["sub"]:
            raise Unauthorized("An anonymous sign-in gets no account here.")
        user_id = uuid5(NAMESPACE_URL, ascii([claims["iss"], claims["sub"]]))
        known_as = "".join(filter(str.isprintable, str(claims.get("email") or claims["sub"])[:254]))
        return Visitor(user_id, f"{known_as.lower()} ({user_id})")  # No sign-up can take a name with a space.

    def _claims(self, token: str) -> dict[str, Any]:
        settings = self._settings
        secret = settings.auth_secret.get_secret_value() if settings.auth_secret else ""
        return jwt.decode(
            token,
            self._keys.get_signing_key_from_jwt(token) if self._keys else secret,
            PUBLIC_KEY_ALGORITHMS if self._keys else ["HS256"],
            {"require": ["exp", "sub"]},
            audience=settings.auth_audience,
            issuer=settings.auth_issuer,
            leeway=CLOCK_SKEW_SECONDS,
        )
