// The protocol's `threads` method, with which the runner races calls inside this process.
package main

import "sync"

func init() { methods["threads"] = threads }

func threads(params object) (any, error) {
	lanes := params["lanes"].([]any)
	answers := make([][]object, len(lanes))
	start, running := make(chan struct{}), sync.WaitGroup{}
	for i, lane := range lanes {
		answers[i] = []object{}
		running.Add(1)
		go func(i int, requests []any) {
			defer running.Done()
			<-start
			for _, each := range requests {
				request := each.(object)
				answers[i] = append(answers[i], outcome(call(request["method"].(string), request["params"].(object))))
			}
		}(i, lane.([]any))
	}
	close(start)
	running.Wait()
	return answers, nil
}
