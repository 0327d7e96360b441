// The check hook that a request asks for.
package main

import (
	"os"
	"time"
)

// Check is to be called with the new record, unless it is nil. Let its error pass.
type Check func(record any) error

func withCheck(rule func(object, Check) (any, error)) method {
	return func(params object) (any, error) {
		script, asked := params["check"].(object)
		if !asked {
			return rule(params, nil)
		}
		return rule(params, func(record any) error {
			if err := appendLine(script["log"].(string), record); err != nil {
				return err
			}
			if gate, given := script["gate"].(string); given {
				for _, err := os.Stat(gate); err != nil; _, err = os.Stat(gate) {
					time.Sleep(5 * time.Millisecond)
				}
			}
			if script["refuse"] == true {
				return refuse("check_refused")
			}
			return nil
		})
	}
}
