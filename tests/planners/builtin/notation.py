"""Calls, written on one line each, so that a case is a question and what it should give."""


def written(calls):
    return "; ".join(text for call in calls for text in _call(call))


def _call(call):
    if call.name == "ApplyFilterOperations":
        return [_operation(operation) for operation in call.arguments["operations"]]
    shown = (f"{key}={value}" for key, value in sorted(call.arguments.items()) if key != "table")
    return [" ".join([f"{call.name}({call.arguments.get('table')})", *shown])]


def _operation(operation):
    head = " ".join(filter(None, [operation["op"], operation.get("id")]))
    if not (given := operation.get("filter")):
        return head
    test = str(given.get("pointValues"))
    if span := given.get("intervalRange"):
        low, high = "[("[span.get("minExclusive", 0)], "])"[span.get("maxExclusive", 0)]
        test = f"{low}{span.get('min', '')}..{span.get('max', '')}{high}"
    scope = given.get("scope")
    tail = f" for {scope.get('match', 'any')} of {scope['entity']}" if scope else ""
    return f"{head} {given['field']} {'not ' * given.get('exclude', 0)}{test}{tail}"
