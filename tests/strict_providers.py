"""What each provider refuses, and in which form, by its docs, its source and its users' bug reports.

LoopbackServer(provider="gemini") holds to one of these. A model's name says what it is like: one with
"missing" is not there, one with "blind" reads only text, and one with "thinker" cannot stop thinking.
"""

GEMINI_FIELDS = {
    "model",
    "messages",
    "max_tokens",
    "temperature",
    "top_p",
    "response_format",
    "reasoning_effort",
}
THOUGHT = 700  # tokens, whenever a model thinks


def _error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


def _google(status, message):
    return status, [{"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}]


def _counts_items(body):
    return "minItems" in str(body.get("response_format"))


def openai(body, has_picture):
    model, effort = body["model"], body.get("reasoning_effort")
    if "missing" in model:
        return _error(404, f"The model `{model}` does not exist.", code="model_not_found")
    if "blind" in model and has_picture:
        return _error(400, "Invalid content type. image_url is only supported by certain models.")
    if "plain" in model:  # from before reasoning
        return effort and _error(400, "Unrecognized request argument supplied: reasoning_effort")
    for name in body.keys() & {"max_tokens", "logit_bias", "stop", "top_k"}:
        return _error(400, f"Unsupported parameter: '{name}'", code="unsupported_parameter", param=name)
    if "thinker" in model and effort == "none":
        return _error(400, "Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
    if effort != "none" and "temperature" in body:
        return _error(400, "Unsupported value: 'temperature'. Only the default (1) value is supported.")
    return None


def anthropic(body, has_picture):
    if "missing" in body["model"]:
        return _error(404, f"model: {body['model']}", type="not_found_error")
    if _counts_items(body):
        return _error(400, "For 'array' type, 'minItems' values other than 0 or 1 are not supported")
    for name in body.keys() & {"temperature", "top_p"}:
        return _error(400, f"`{name}` is deprecated for this model.")
    if "thinker" in body["model"] and "thinking" in body:
        return _error(400, '"thinking.type.disabled" is not supported for this model.')
    return None


def gemini(body, has_picture):
    for name in body.keys() - GEMINI_FIELDS - {"max_completion_tokens"}:
        return _google(400, f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.')
    if "missing" in body["model"]:
        return _google(404, f"models/{body['model']} is not found for API version v1main")
    if "thinker" in body["model"] and body.get("reasoning_effort") == "none":
        return _google(400, "Budget 0 is invalid. This model only works in thinking mode.")
    if "thinker" in body["model"] and body.get("reasoning_effort") == "minimal":
        return _google(400, "Thinking level MINIMAL is not supported for this model.")
    return None


def openrouter(body, has_picture):
    if "missing" in body["model"]:
        return _error(400, f"{body['model']} is not a valid model ID", code=400)
    if "blind" in body["model"] and has_picture:
        return _error(404, "No endpoints found that support image input", code=404)
    if "thinker" in body["model"] and body.get("reasoning") == {"effort": "none"}:
        return _error(400, "Reasoning is mandatory for this endpoint and cannot be disabled.", code=400)
    return _counts_items(body) and _error(200, "Provider returned error", code=400)


def ollama(body, has_picture):
    if "missing" in body["model"]:
        return _error(404, f"model '{body['model']}' not found", type="not_found_error")
    return None  # it drops a picture that the model cannot see, and only `abilities` tells


def abilities(model):
    return {"capabilities": ["completion", *["vision"] * ("blind" not in model)]}


def lmstudio(body, has_picture):
    if "missing" in body["model"]:
        return _error(404, "No models loaded. Please load a model.", code="model_not_found")
    if "blind" in body["model"] and has_picture:
        return 200, {"error": "Model does not support images. Please use a model that does."}
    return None


def llama_cpp(body, has_picture):
    if "blind" in body["model"] and has_picture:
        return _error(500, "image input is not supported - hint: you may need to provide the mmproj")
    return None


def vllm(body, has_picture):
    if "missing" in body["model"]:
        return _error(404, f"The model `{body['model']}` does not exist.", code=404)
    return "blind" in body["model"] and has_picture and _error(400, "It is not a multimodal model", code=400)


REFUSALS = {
    "openai": openai,
    "anthropic": anthropic,
    "gemini": gemini,
    "openrouter": openrouter,
    "ollama": ollama,
    "lmstudio": lmstudio,
    "llama.cpp": llama_cpp,
    "vllm": vllm,
}


def bad_key(provider, authorization):
    if provider == "gemini":
        return _google(400, "API key not valid. Please pass a valid API key.")
    key = authorization.removeprefix("Bearer ")
    return _error(401, f"Incorrect API key provided: {key[:8]}****{key[-4:]}.")


def wrong_path(provider, path):
    if provider == "lmstudio":
        return 200, {"error": f"Unexpected endpoint or method. (POST {path})"}
    return (404, b"404 page not found") if provider == "ollama" else (404, {"detail": "Not Found"})


def thinks(provider, body):
    """Every model does unless it is told not to, in its provider's own way."""
    is_off = {
        "anthropic": body.get("thinking") == {"type": "disabled"},
        "openrouter": body.get("reasoning") == {"effort": "none"},
        "llama.cpp": body.get("chat_template_kwargs") == {"enable_thinking": False},
        "vllm": body.get("chat_template_kwargs") == {"enable_thinking": False},
    }.get(provider, body.get("reasoning_effort") == "none")
    return "plain" not in body["model"] and ("thinker" in body["model"] or not is_off)


def with_thought(provider, limit, choice, usage):
    """Thinking takes its tokens from the reply's, and each provider owns up to it in another way."""
    spent = min(THOUGHT, limit)
    if limit <= THOUGHT:
        choice["message"]["content"], choice["finish_reason"], usage["completion_tokens"] = "", "length", 0
    usage["total_tokens"] = usage["prompt_tokens"] + usage["completion_tokens"] + spent
    usage["completion_tokens"] += spent * (provider != "gemini")
    if provider == "openai":
        usage["completion_tokens_details"] = {"reasoning_tokens": spent}
    elif provider not in ("anthropic", "gemini"):
        choice["message"]["reasoning"] = "Hm."
