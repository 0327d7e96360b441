// The listener that hears a write's events.
package main

import (
	"errors"
	"math"
	"os"
	"time"
)

// Listener is to be called with each event.
type Listener func(name string, data object)

// withListener adds `events` to the rule's refusal, or to its result, which must be an object.
func withListener(rule func(object, Listener) (any, error)) method {
	return func(params object) (any, error) {
		events := []object{}
		result, err := rule(params, func(name string, data object) {
			if path, stalls := params["stall"].(string); stalls {
				if err := os.WriteFile(path, nil, 0o666); err != nil {
					panic(err)
				}
				time.Sleep(math.MaxInt64) // Until the runner kills the process.
			}
			events = append(events, object{"name": name, "data": data})
		})
		if refusal := (Refusal{}); errors.As(err, &refusal) {
			refusal["events"] = events
		} else if err == nil {
			result.(object)["events"] = events
		}
		return result, err
	}
}
