"""Cuts a failing program down to few ops that still fail."""

from dataclasses import replace

from programs.check import is_fair
from programs.ir import Function, Value
from programs.model import Model, round_to


def _prune(function, keep_arguments=False):
    live, statements = set(function.results), []
    for statement in reversed(function.statements):
        if live.intersection(statement.results):
            live.update(statement.operands)
            bodies = [_prune(body, keep_arguments=True) for body in statement.bodies]
            statements.insert(0, replace(statement, bodies=bodies))
    arguments = [a for a in function.arguments if keep_arguments or a in live]
    return Function(arguments, statements, function.results)


def _substitute(function, old, new):
    def swap(values):
        return [new if value is old else value for value in values]

    statements = [replace(s, operands=swap(s.operands)) for s in function.statements]
    return Function(function.arguments, statements, swap(function.results))


def _bypass(function):
    """Gives the function with one value replaced by an earlier one of its type."""
    earlier = list(function.arguments)
    for position, statement in enumerate(function.statements):
        for result in statement.results:
            fitting = [
                v for v in [*statement.operands, *earlier] if v and v.is_like(result)
            ]
            if fitting:
                yield _substitute(function, result, fitting[0])
        earlier += statement.results
        for number, body in enumerate(statement.bodies):
            for smaller in _bypass(body):
                bodies, statements = list(statement.bodies), list(function.statements)
                bodies[number] = smaller
                statements[position] = replace(statement, bodies=bodies)
                yield replace(function, statements=statements)


def _propose(program):
    function = program.function
    values = [value for statement in function.statements for value in statement.results]
    for value in values:
        yield replace(function, results=[value])
    for number in range(len(function.results) * (len(function.results) > 1)):
        yield replace(
            function, results=function.results[:number] + function.results[number + 1 :]
        )

    model = Model(program.calls, samples=1)
    model.run(function)
    for value in reversed(values):
        calls = model.estimates[value].calls
        data = [round_to(samples[0], value.element) for samples in calls]
        argument = Value(value.element, value.extents, data)
        smaller = _substitute(function, value, argument)
        yield replace(smaller, arguments=[*function.arguments, argument])
    yield from _bypass(function)
    for old in function.arguments:
        if old.donated:
            new = replace(old, donated=False)
            arguments = [new if a is old else a for a in function.arguments]
            yield replace(_substitute(function, old, new), arguments=arguments)


def _measure(function):
    donated = sum(argument.donated for argument in function.arguments)
    return len(list(function.walk())), len(function.results), donated


def shrink(program, fault, find_fault):
    """Returns a smaller program and its fault, which is like `fault`."""
    legs = () if fault.leg == "reference" else (fault.leg,)
    if fault.detail.count("but unfused gives"):
        legs = ("unfused", "fused")
    while True:
        for function in map(_prune, _propose(program)):
            smaller = replace(program, function=function)
            if _measure(function) >= _measure(program.function) or not is_fair(
                smaller, 4
            ):
                continue
            found = find_fault(smaller, legs)
            if found and found.signature == fault.signature:
                program, fault = smaller, found
                break
        else:
            return program, fault


def describe(program, fault):
    return f"seed {program.seed}, target {program.target}, {fault}\n{program.text()}"
