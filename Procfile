release: datamill migrate
web: datamill web --host 0.0.0.0
think: datamill worker think
compute: env -u ANTHROPIC_API_KEY -u OPENAI_API_KEY datamill worker compute
