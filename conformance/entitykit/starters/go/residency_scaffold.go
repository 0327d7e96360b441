// The scripted backend and clock, and the methods that drive them. The greeting must claim `clock`.
package main

import (
	"errors"
	"fmt"
	"sort"
	"sync"
	"sync/atomic"
)

type Backend struct {
	mutex                       sync.Mutex
	changed                     *sync.Cond
	script                      map[string]string
	copies                      map[*Copy]bool
	held                        map[string]int
	options                     object
	loads, doubled, interrupted int
	over                        bool
}

type Copy struct {
	backend *Backend
	name    string
	calls   int
	going   bool
}

func (b *Backend) Load(provider, model string, options object) (*Copy, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	loaded := &Copy{backend: b, name: provider + "/" + model}
	b.loads++
	b.options = object{}
	for key, value := range options {
		b.options[key] = value
	}
	for other := range b.copies {
		if other.name == loaded.name {
			b.doubled++
			break
		}
	}
	b.copies[loaded] = true
	if err := b.perform("load " + loaded.name); err != nil {
		delete(b.copies, loaded)
		return nil, err
	}
	return loaded, nil
}

// LoseCopies does what the death of the host's process would.
func (b *Backend) LoseCopies() { b.change(func() { b.copies = map[*Copy]bool{} }) }

func (c *Copy) Generate(prompt any) (string, error) {
	c.backend.mutex.Lock()
	defer c.backend.mutex.Unlock()
	if c.going {
		c.backend.interrupted++
	}
	c.calls++
	defer func() { c.calls-- }()
	return c.name, c.backend.perform(fmt.Sprint("call ", prompt))
}

func (c *Copy) Unload() error {
	c.backend.mutex.Lock()
	defer c.backend.mutex.Unlock()
	c.backend.interrupted += c.calls
	c.going = true
	if err := c.backend.perform("unload " + c.name); err != nil {
		c.going = false
		return err
	}
	delete(c.backend.copies, c)
	return nil
}

// perform works, waits or fails, as the script says. The caller holds the mutex.
func (b *Backend) perform(operation string) error {
	b.held[operation]++
	b.changed.Broadcast()
	for !b.over && b.script[operation] == "hold" {
		b.changed.Wait()
	}
	b.held[operation]--
	if b.script[operation] == "fail" {
		return errors.New("scripted failure")
	}
	return nil
}

func (b *Backend) change(edit func()) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	edit()
	b.changed.Broadcast()
}

// stage is all that belongs to one case. The backend's mutex guards its time and its tasks.
type stage struct {
	Backend
	runtime *Runtime
	time    float64
	tasks   map[string]*stagedTask
}

type stagedTask struct {
	done   bool
	result any
	err    error
}

var staged atomic.Pointer[stage]

func (s *stage) now() float64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.time
}

func (s *stage) start(name, method string, params object) {
	task := &stagedTask{}
	s.change(func() { s.tasks[name] = task })
	go func() {
		result, err := call(method, params)
		s.change(func() { *task = stagedTask{true, result, err} })
	}()
}

// await gives the task as it is once it is done, or once `enough` holds.
func (s *stage) await(name string, enough func() bool) stagedTask {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for !s.tasks[name].done && !enough() {
		s.changed.Wait()
	}
	return *s.tasks[name]
}

func withRuntime(rule func(object, *Runtime) (any, error)) method {
	return func(params object) (any, error) { return rule(params, staged.Load().runtime) }
}

func residencyReset(params object) (any, error) {
	if old := staged.Load(); old != nil {
		old.change(func() { old.over = true })
		old.runtime.Close()
	}
	s := &stage{time: 1_000_000_000, tasks: map[string]*stagedTask{}}
	s.script, s.copies, s.held, s.options = map[string]string{}, map[*Copy]bool{}, map[string]int{}, object{}
	s.changed = sync.NewCond(&s.mutex)
	now := s.now
	if params["real_clock"] == true {
		now = realClock
	}
	s.runtime = newRuntime(&s.Backend, now)
	staged.Store(s)
	return nil, nil
}

func residencyScript(params object) (any, error) {
	s := staged.Load()
	s.change(func() { s.script[params["operation"].(string)] = params["to"].(string) })
	return nil, nil
}

func residencyBeginCall(params object) (any, error) {
	s, operation := staged.Load(), fmt.Sprint("call ", params["call"])
	s.change(func() { s.script[operation] = "hold" })
	params["prompt"] = params["call"]
	s.start(operation, "residency.generate", params)
	return nil, s.await(operation, func() bool { return s.held[operation] > 0 }).err
}

func residencyEndCall(params object) (any, error) {
	s, operation, to := staged.Load(), fmt.Sprint("call ", params["call"]), "work"
	if params["fail"] == true {
		to = "fail"
	}
	s.change(func() { s.script[operation] = to })
	task := s.await(operation, func() bool { return false })
	return task.result, task.err
}

func residencyStart(params object) (any, error) {
	staged.Load().start(fmt.Sprint("task ", params["task"]), params["method"].(string), params["params"].(object))
	return nil, nil
}

func residencyPoll(params object) (any, error) {
	task := staged.Load().await(fmt.Sprint("task ", params["task"]), func() bool { return true })
	if !task.done {
		return object{"done": false}, nil
	}
	return object{"done": true, "result": task.result}, task.err
}

func residencyBackend(object) (any, error) {
	s, copies, held := staged.Load(), []string{}, []string{}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for each := range s.copies {
		copies = append(copies, each.name)
	}
	for operation, count := range s.held {
		for ; count > 0; count-- {
			held = append(held, operation)
		}
	}
	sort.Strings(copies)
	sort.Strings(held)
	return object{
		"copies": copies, "held": held,
		"loads": s.loads, "options": s.options, "doubled": s.doubled, "interrupted": s.interrupted,
	}, nil
}

func residencyMoveClock(params object) (any, error) {
	s := staged.Load()
	seconds, _ := number(params["seconds"])
	s.change(func() { s.time += seconds })
	return nil, nil
}

func residencyElapse(params object) (any, error) {
	runtime := staged.Load().runtime
	runtime.Sweep()
	residencyMoveClock(params)
	runtime.Sweep()
	return residencyBackend(params)
}
