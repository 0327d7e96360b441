// The `careless` capability: a caller that goes on using what it passed in and got back.
package main

import (
	"encoding/json"
	"fmt"
	"reflect"
)

func carelessly(rule method) method {
	return func(params object) (any, error) {
		if params["careless"] != true {
			return rule(params)
		}
		given := map[string]string{}
		for name, value := range params {
			given[name] = fmt.Sprintf("%#v", value)
		}
		result, err := rule(params)
		if err != nil {
			return nil, err
		}
		defer scribble(reflect.ValueOf([]any{result, params}))
		for name, before := range given {
			// An argument that is answered, as the stamped `vars` is, was meant to be changed.
			isAnswered := fmt.Sprintf("%p", params[name]) == fmt.Sprintf("%p", result)
			if !isAnswered && fmt.Sprintf("%#v", params[name]) != before {
				return nil, refuse("argument_changed")
			}
		}
		answer, err := encode(result)
		return json.RawMessage(answer), err
	}
}

// scribble empties every map, and zeroes the items of every slice.
func scribble(value reflect.Value) {
	switch value.Kind() {
	case reflect.Interface:
		scribble(value.Elem())
	case reflect.Map:
		for _, key := range value.MapKeys() {
			scribble(value.MapIndex(key))
			value.SetMapIndex(key, reflect.Value{})
		}
	case reflect.Slice:
		for i := 0; i < value.Len(); i++ {
			scribble(value.Index(i))
			value.Index(i).Set(reflect.Zero(value.Type().Elem()))
		}
	}
}
