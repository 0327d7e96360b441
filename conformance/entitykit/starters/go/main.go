// An entitykit adapter: one JSON-RPC request a line on stdin, one reply a line on stdout. Log to stderr.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
)

type object = map[string]any

var methods = map[string]func(params object) (any, error){
	"hello": func(object) (any, error) {
		return object{"protocol": 1, "name": "my-go-port", "profiles": object{"identity": []string{}}}, nil
	},
	"default_identity": defaultIdentity,
	// Next, in this order. `entitykit explain identity` lists their rules.
	// parse_identity_ref, identity_ref, read_run_identity_ref, stamp_run_identity_ref,
	// identity_fingerprint, read_identity, identity_at_rev, identity_change_cue
}

// Refusal is an error that the spec asks for: its stable code, and the field at fault where there is one.
type Refusal struct {
	Code  string `json:"code"`
	Field string `json:"field,omitempty"`
}

func (r Refusal) Error() string { return r.Code + " " + r.Field }

func answer(name string, params object) object {
	method, written := methods[name]
	if !written {
		return object{"error": object{"code": -32601, "message": name + " is not written yet"}}
	}
	result, err := method(params)
	var refusal Refusal
	if errors.As(err, &refusal) {
		return object{"error": object{"code": 1, "message": err.Error(), "data": refusal}}
	} else if err != nil {
		return object{"error": object{"code": -32603, "message": err.Error()}}
	}
	return object{"result": result}
}

func main() {
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	requests.UseNumber() // A json.Number keeps its token, so 2.0 can be told from 2.
	for {
		var request struct {
			ID     any
			Method string
			Params object
		}
		if err := requests.Decode(&request); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		reply := answer(request.Method, request.Params)
		reply["jsonrpc"], reply["id"] = "2.0", request.ID
		if err := replies.Encode(reply); err != nil { // The result is not JSON, such as NaN.
			failure := object{"code": -32603, "message": err.Error()}
			_ = replies.Encode(object{"jsonrpc": "2.0", "id": request.ID, "error": failure})
		}
	}
}
