// The check hook that a request asks for.
package main

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// Check is to be called with the new record, unless it is nil. Return its error as it is.
type Check func(record any) error

var hookErrors = []error{os.ErrInvalid, syscall.EIO, os.ErrDeadlineExceeded, syscall.ENOENT, syscall.EINTR}

func withCheck(rule func(object, Check) (any, error)) method {
	return func(params object) (any, error) {
		script, asked := params["check"].(object)
		if !asked {
			return rule(params, nil)
		}
		kind, _ := integer(script["error"])
		objection := fmt.Errorf("the hook refuses: %w", hookErrors[int(kind)%len(hookErrors)])
		result, err := rule(params, func(record any) error {
			if err := appendLine(script["log"].(string), record); err != nil {
				return err
			}
			if gate, given := script["gate"].(string); given {
				for _, err := os.Stat(gate); err != nil; _, err = os.Stat(gate) {
					time.Sleep(5 * time.Millisecond)
				}
			}
			if script["refuse"] == true {
				return objection
			}
			return nil
		})
		if err == objection {
			return nil, refuse("check_refused")
		}
		return result, err
	}
}
