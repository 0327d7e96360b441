// Makes tools of a request's scripts.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"reflect"
	"syscall"
	"time"
)

// Tools holds each tool by its name. A tool takes a call's `arguments`, and may panic.
type Tools map[string]func(arguments any) (any, error)

var errorKinds = map[any]error{
	"timeout":    context.DeadlineExceeded,
	"connection": syscall.ECONNRESET,
	"file":       os.ErrNotExist,
	"argument":   os.ErrInvalid,
	"memory":     syscall.ENOMEM,
	"end":        io.EOF,
	"cancelled":  context.Canceled,
}

type scriptedError struct {
	text string
	kind error
}

func (e scriptedError) Error() string { return e.text }
func (e scriptedError) Unwrap() error { return e.kind }

type scriptedPath struct{ text string }

func (p scriptedPath) String() string { return p.text }

func withTools(rule func(object, Tools) (any, error)) method {
	return func(params object) (any, error) {
		tools := Tools{}
		for _, each := range params["tools"].(ordered) {
			script := each.value.(ordered).object()
			tools[each.key] = func(arguments any) (any, error) { return runScript(script, arguments) }
		}
		return rule(params, tools)
	}
}

func runScript(script object, arguments any) (any, error) {
	seconds, _ := number(script["sleeps"])
	time.Sleep(time.Duration(seconds * float64(time.Second)))
	if path, logs := script["log"].(string); logs {
		if err := appendLine(path, arguments); err != nil {
			return nil, err
		}
	}
	if text, raises := script["raises"].(string); raises && script["kind"] == "abort" {
		panic(text)
	} else if raises {
		return nil, scriptedError{text, errorKinds[script["kind"]]}
	}
	if fields, given := script["returns_record"].(ordered); given {
		return structOf(fields), nil
	}
	if text, given := script["returns_path"].(string); given {
		return scriptedPath{text}, nil
	}
	return script["returns"], nil
}

// structOf gives a struct whose fields have these JSON names and values.
func structOf(members ordered) any {
	fields := make([]reflect.StructField, len(members))
	for i, each := range members {
		tag := reflect.StructTag(fmt.Sprintf("json:%q", each.key))
		fields[i] = reflect.StructField{Name: fmt.Sprint("Field", i), Type: reflect.TypeOf(&each.value).Elem(), Tag: tag}
	}
	record := reflect.New(reflect.StructOf(fields)).Elem()
	for i := range members {
		record.Field(i).Set(reflect.ValueOf(&members[i].value).Elem())
	}
	return record.Interface()
}
