// The messages of the Debug Adapter Protocol that clscope reads and writes, with the fields that it
// uses. Their names are those of the specification, at
// https://microsoft.github.io/debug-adapter-protocol/specification.
#pragma once

#include "results/record.h"

namespace clscope::cli::dap {

using results::Strings;
using results::UnknownJson;
template <class T>
using Maybe = std::optional<T>;
using Text = std::string;
using Number = std::int64_t;

// clang-format off
CLSCOPE_RECORD(Source,
  (Maybe<Text>, name, ""),
  (Maybe<Text>, path, ""),
  (Maybe<Number>, sourceReference, "For a text that is in no file."))

CLSCOPE_RECORD(WantedBreakpoint,
  (Maybe<Number>, line, "In a source."),
  (Text, name, "Of a function. It may be all that `break` takes."),
  (Text, dataId, "Of a watchpoint."),
  (Text, accessType, "Of a watchpoint."),
  (Text, condition, ""),
  (Text, hitCondition, ""))

CLSCOPE_RECORD(ValueFormat,
  (bool, hex, ""))

// Those of all requests together.
CLSCOPE_RECORD(RequestArguments,
  (bool, linesStartAt1, "", true),
  (bool, columnsStartAt1, "", true),
  (Text, pathFormat, "", "path"),
  (bool, supportsVariableType, ""),
  (Text, program, "A launch file, or a program."),
  (Strings, args, "The program's."),
  (Text, cwd, ""),
  (results::Named<Maybe<Text>>, env, "A variable that is null is unset."),
  (Text, device, ""),
  (bool, machine, ""),
  (Strings, options, "Any others of clscope debug."),
  (bool, stopOnEntry, ""),
  (bool, noDebug, ""),
  (Source, source, ""),
  (Number, sourceReference, ""),
  (std::vector<WantedBreakpoint>, breakpoints, ""),
  (Number, threadId, ""),
  (Text, granularity, ""),
  (Maybe<Number>, frameId, ""),
  (Number, startFrame, ""),
  (Number, levels, ""),
  (Number, variablesReference, ""),
  (Number, start, ""),
  (Number, count, ""),
  (Text, filter, ""),
  (ValueFormat, format, ""),
  (Text, name, ""),
  (Text, expression, ""),
  (Text, context, ""),
  (Text, memoryReference, ""),
  (Number, offset, ""),
  (Number, instructionOffset, ""),
  (Number, instructionCount, ""))

CLSCOPE_RECORD(Request,
  (Number, seq, ""),
  (Text, type, ""),
  (Text, command, ""),
  (results::Scalar, arguments, "Read as RequestArguments once the command is known."))

CLSCOPE_RECORD(Response,
  (Number, seq, ""),
  (Text, type, "", "response"),
  (Number, request_seq, ""),
  (Text, command, ""),
  (bool, success, "", true),
  (Maybe<Text>, message, ""),
  (UnknownJson, body, "", "{}"))

CLSCOPE_RECORD(Message,
  (Number, id, "", 1),
  (Text, format, "What the user is shown."))

CLSCOPE_RECORD(Event,
  (Number, seq, ""),
  (Text, type, "", "event"),
  (Text, event, ""),
  (UnknownJson, body, "", "{}"))

CLSCOPE_RECORD(Capabilities,
  (bool, supportsConfigurationDoneRequest, "", true),
  (bool, supportsFunctionBreakpoints, "", true),
  (bool, supportsConditionalBreakpoints, "", true),
  (bool, supportsHitConditionalBreakpoints, "", true),
  (bool, supportsDataBreakpoints, "", true),
  (bool, supportsEvaluateForHovers, "", true),
  (bool, supportsStepBack, "", true),
  (bool, supportsSteppingGranularity, "", true),
  (bool, supportsDisassembleRequest, "", true),
  (bool, supportsExceptionInfoRequest, "", true),
  (bool, supportsValueFormattingOptions, "", true))

CLSCOPE_RECORD(Breakpoint,
  (Maybe<Number>, id, ""),
  (bool, verified, ""),
  (Maybe<Text>, message, ""),
  (Maybe<Text>, reason, "Why it is not verified."),
  (Maybe<Number>, line, ""))

CLSCOPE_RECORD(Thread,
  (Number, id, "The wave's number plus 1."),
  (Text, name, ""))

CLSCOPE_RECORD(StackFrame,
  (Number, id, ""),
  (Text, name, ""),
  (Source, source, ""),
  (Number, line, ""),
  (Number, column, ""),
  (Maybe<Text>, instructionPointerReference, ""))

CLSCOPE_RECORD(Scope,
  (Text, name, ""),
  (Maybe<Text>, presentationHint, ""),
  (Number, variablesReference, ""),
  (bool, expensive, ""))

CLSCOPE_RECORD(Variable,
  (Text, name, ""),
  (Text, value, ""),
  (Maybe<Text>, type, ""),
  (Maybe<Text>, evaluateName, ""),
  (Number, variablesReference, ""),
  (Maybe<Number>, indexedVariables, ""))

CLSCOPE_RECORD(Instruction,
  (Text, address, "The position in the listing."),
  (Text, instruction, ""),
  (Maybe<Source>, location, ""),
  (Maybe<Number>, line, ""),
  (Maybe<Text>, presentationHint, ""))

// The bodies of responses, and then of events.
CLSCOPE_RECORD(Refusal, (Message, error, ""))
CLSCOPE_RECORD(Breakpoints, (std::vector<Breakpoint>, breakpoints, ""))
CLSCOPE_RECORD(Threads, (std::vector<Thread>, threads, ""))
CLSCOPE_RECORD(StackTrace, (std::vector<StackFrame>, stackFrames, ""), (Number, totalFrames, ""))
CLSCOPE_RECORD(Scopes, (std::vector<Scope>, scopes, ""))
CLSCOPE_RECORD(Variables, (std::vector<Variable>, variables, ""))
CLSCOPE_RECORD(Evaluated, (Text, result, ""), (Maybe<Text>, type, ""), (Number, variablesReference, ""),
  (Maybe<Number>, indexedVariables, ""))
CLSCOPE_RECORD(SourceText, (Text, content, ""))
CLSCOPE_RECORD(Instructions, (std::vector<Instruction>, instructions, ""))
CLSCOPE_RECORD(DataBreakpointInfo, (results::Nullable<Text>, dataId, ""), (Text, description, ""),
  (Maybe<Strings>, accessTypes, ""))
CLSCOPE_RECORD(ExceptionInfo, (Text, exceptionId, ""), (Text, description, ""), (Text, breakMode, "", "always"))
CLSCOPE_RECORD(Continued, (Maybe<Number>, threadId, "In the event."), (bool, allThreadsContinued, "", true))

CLSCOPE_RECORD(Stopped,
  (Text, reason, ""),
  (Number, threadId, ""),
  (Maybe<Text>, text, ""),
  (bool, allThreadsStopped, "", true),
  (Maybe<std::vector<Number>>, hitBreakpointIds, ""))
CLSCOPE_RECORD(BreakpointChange, (Text, reason, ""), (Breakpoint, breakpoint, ""))
CLSCOPE_RECORD(ThreadChange, (Text, reason, ""), (Number, threadId, ""))
CLSCOPE_RECORD(Output, (Text, category, ""), (Text, output, ""))
CLSCOPE_RECORD(Exited, (Number, exitCode, ""))
// clang-format on

}  // namespace clscope::cli::dap
