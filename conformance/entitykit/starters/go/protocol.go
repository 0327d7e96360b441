// JSON-RPC: one request a line on stdin, one reply a line on stdout. Log to stderr.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime/debug"
)

type method func(params object) (any, error)

var methods = map[string]method{}

// keepsKeyOrder names the methods in whose params each nested object is an `ordered`.
var keepsKeyOrder = map[string]bool{}

// A stub returns errNotWritten, and the report lists its method as not implemented.
var errNotWritten = errors.New("not written yet")

// Refusal is an error that the spec asks for: its stable `code`, and details such as the `field` at fault.
type Refusal map[string]any

func (r Refusal) Error() string { return fmt.Sprint(r["code"]) }

// refuse takes the details as pairs of a key and a value.
func refuse(code string, details ...any) error {
	refusal := Refusal{"code": code}
	for i := 0; i < len(details); i += 2 {
		refusal[details[i].(string)] = details[i+1]
	}
	return refusal
}

func call(name string, params object) (result any, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			debug.PrintStack()
			err = fmt.Errorf("panic: %v", problem)
		}
	}()
	if methods[name] == nil {
		return nil, errNotWritten
	}
	return methods[name](params)
}

// outcome is how a call ended, as {"result": ...} or {"error": ...}.
func outcome(result any, err error) object {
	if err == nil {
		return object{"result": result}
	}
	failure := object{"code": -32603, "message": err.Error()}
	if refusal := (Refusal{}); errors.As(err, &refusal) {
		failure["code"], failure["data"] = 1, refusal
	} else if errors.Is(err, errNotWritten) {
		failure["code"] = -32601
	}
	return object{"error": failure}
}

// serve answers requests until stdin closes.
func serve() {
	requests := bufio.NewReader(os.Stdin) // A Scanner would stop at 64 KiB.
	for {
		line, err := requests.ReadBytes('\n')
		if len(bytes.TrimSpace(line)) > 0 {
			fmt.Printf("%s\n", replyTo(line))
		}
		if err != nil {
			return
		}
	}
}

func replyTo(line []byte) []byte {
	value, err := decodeOrdered(line)
	if err != nil {
		log.Fatal(err)
	}
	request := value.(ordered).object()
	name, params := request["method"].(string), request["params"].(ordered).object()
	if !keepsKeyOrder[name] {
		params = unordered(request["params"]).(object)
	}
	encodeReply := func(reply object) ([]byte, error) {
		reply["jsonrpc"], reply["id"] = "2.0", request["id"]
		return encode(reply)
	}
	reply, err := encodeReply(outcome(call(name, params)))
	if err != nil { // The result is not JSON, such as NaN.
		reply, _ = encodeReply(outcome(nil, err))
	}
	return reply
}
