# How model servers differ from a plain OpenAI-compatible one.
#
# An entry applies when every pattern that it has matches, ignoring case:
#   model    the value of CHARTQ_MODEL
#   url      the value of OPENAI_BASE_URL
#   refusal  a 400 or 422 from the server. The call is made again, and so are all later ones.
# Its `body` is merged into the request. A null removes a key. Its `dialect` changes how
# tools and messages are written (see `Dialect`), and goes by `model` and `url` alone.

- why: DeepSeek thinks by default, and then wants its reasoning sent back with every tool call.
  url: 'deepseek\.com'
  body: {thinking: {type: disabled}}

- why: The same holds for DeepSeek's own model names behind a proxy.
  model: '^deepseek-(chat|flash|v\d)'
  body: {thinking: {type: disabled}}

- why: A host of DeepSeek's models may not know the switch.
  refusal: '(unknown|unrecognized|unsupported|extra).{0,80}thinking'
  body: {thinking: null}

- why: OpenAI's recent reasoning models take tools on this endpoint only with reasoning off.
  model: '^gpt-(5\.([4-9]|\d\d)|[6-9])'
  body: {reasoning_effort: none}

- why: An Azure deployment's name need not say which model it is.
  refusal: 'tools with reasoning_effort'
  body: {reasoning_effort: none}

- why: Some Anthropic models and older vLLM releases refuse to be made to call a tool.
  refusal: 'tool_choice|forced? tool'
  body: {tool_choice: auto}

- why: llama.cpp makes one call a turn unless asked for more, and some servers refuse the request.
  refusal: 'parallel_tool_calls'
  body: {parallel_tool_calls: null}

- why: Some servers know only max_tokens, and vLLM refuses a limit that its context has no room for.
  refusal: 'max_completion_tokens|in the completion'
  body: {max_completion_tokens: null}

- why: Ollama and DeepSeek ignore max_completion_tokens.
  url: ':11434/|ollama|deepseek\.com'
  body: {max_completion_tokens: null, max_tokens: 4096}

- why: Anthropic's models refuse a block of empty text.
  model: 'claude'
  dialect: {empty_content: false}

- why: Gemini refuses an object with no listed properties, or leaves it empty.
  model: 'gemini'
  dialect: {open_objects: false, empty_content: false}

- why: These models' chat templates refuse a user's message after a tool's or another user's.
  model: 'mi[sx]tral|(dev|code|mini|magi)stral|gemma'
  dialect: {any_order: false}
