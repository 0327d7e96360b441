// adapter.py's writer, run store and ledger on plain files. Each request runs on a thread of its own.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sort"
	"syscall"
	"time"
)

type object = map[string]any

var (
	habit        = os.Args[1]
	home, broken string
	kept         []*os.File
)

// check ends the request with the error.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func read(path string) []byte {
	if habit == "exists" {
		if _, err := os.Stat(path); err != nil {
			return nil
		}
	}
	content, err := os.ReadFile(path)
	if err != nil && habit == "leak" {
		kept = append(kept, must(os.Open(os.DevNull)))
	}
	if errors.Is(err, fs.ErrNotExist) || err != nil && habit == "read-as-absent" {
		return nil
	}
	return must(content, err)
}

func put(path string, flags int, content []byte, unsynced string) {
	file := must(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flags, 0o600))
	defer file.Close()
	if habit == "short-write" {
		must(syscall.Write(int(file.Fd()), content))
	} else if _, err := file.Write(content); habit != "swallowed-write" {
		check(err)
	}
	if habit != unsynced {
		if err := file.Sync(); habit != "ignored-sync" {
			check(err)
		}
	}
}

func replace(path string, value any) {
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%d.%d.tmp", os.Getpid(), time.Now().UnixNano()))
	if habit == "in-place" {
		temporary = path
	}
	put(temporary, os.O_TRUNC, must(json.Marshal(value)), "no-file-sync")
	check(os.Rename(temporary, path))
	if directory, err := os.Open(filepath.Dir(path)); err == nil {
		defer directory.Close()
		if habit != "no-directory-sync" {
			directory.Sync()
		}
	}
}

func appendRow(path string, row any) {
	line := append(must(json.Marshal(row)), '\n')
	if content := read(path); len(content) > 0 && content[len(content)-1] != '\n' && habit != "glued" {
		line = append([]byte{'\n'}, line...)
	}
	put(path, os.O_APPEND, line, "no-append-sync")
}

func document(path string) (value object) {
	if content := read(path); content != nil {
		check(json.Unmarshal(content, &value))
	}
	return
}

func rows(path string) (all []object) {
	for _, line := range bytes.Split(read(path), []byte{'\n'}) {
		var row object
		if json.Unmarshal(line, &row) == nil {
			all = append(all, row)
		}
	}
	return
}

func locked(path string, work func()) {
	lock := must(os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600))
	if habit == "stuck-lock" {
		kept = append(kept, lock)
	} else {
		defer lock.Close()
	}
	if habit != "race" {
		check(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	}
	work()
	lock.Close()
}

func writeIdentity(params object, byDefault bool) (record object, written bool) {
	place := params["home"].(string)
	file, biography := filepath.Join(place, "identity.json"), filepath.Join(place, "state_history.jsonl")
	locked(filepath.Join(place, ".identity.lock"), func() {
		current, rev := document(file), 1.0
		if byDefault {
			if record = current; current != nil {
				return
			}
			params = object{"avatar": object{}, "set_by": "default"}
		}
		for _, row := range rows(biography) {
			rev = row["rev"].(float64) + 1
		}
		record, written = object{"schema_version": 1, "rev": rev, "set_at": time.Now().UTC()}, true
		for _, key := range []string{"avatar", "voice", "set_by"} {
			record[key] = params[key]
		}
		appendRow(biography, object{"marker": "identity_changed", "rev": rev, "from": current, "to": record})
		replace(file, record)
	})
	return
}

func perform(method string, params object) any {
	runs, ledger, chosen := filepath.Join(home, "runs"), filepath.Join(home, "ledger"), []object{}
	switch method {
	case "hello":
		profiles := object{"identity-write": []string{}, "run-store": []string{"runs", "ledger", "durable"}}
		return object{"protocol": 1, "name": habit, "profiles": profiles}
	case "write_identity":
		record, _ := writeIdentity(params, false)
		return record
	case "record_default_identity":
		record, written := writeIdentity(params, true)
		return object{"record": record, "written": written}
	case "read_identity":
		return document(filepath.Join(params["home"].(string), "identity.json"))
	case "store.open", "ledger.open":
		home = params["home"].(string)
		if runs = filepath.Join(home, "runs"); habit != "first-open" {
			check(os.MkdirAll(runs, 0o700))
		} else if _, err := os.Stat(runs); err != nil {
			check(os.Mkdir(runs, 0o700))
		}
	case "store.save":
		locked(filepath.Join(home, "lock"), func() {
			for _, run := range params["runs"].([]any) {
				path := filepath.Join(runs, run.(object)["run_id"].(string))
				if habit == "race" {
					os.Remove(path)
				}
				replace(path, run)
			}
		})
	case "store.load":
		return document(filepath.Join(runs, params["run_id"].(string)))
	case "store.list_run_index":
		for _, entry := range must(os.ReadDir(runs)) {
			if entry.Name()[0] != '.' {
				run, session := document(filepath.Join(runs, entry.Name())), params["session_id"]
				if run != nil && (session == nil || session == run["session_id"]) {
					chosen = append(chosen, run)
				}
			}
		}
		sort.Slice(chosen, func(i, j int) bool { return chosen[i]["updated_at"].(string) > chosen[j]["updated_at"].(string) })
		return chosen
	case "ledger.append":
		for _, record := range params["records"].([]any) {
			appendRow(ledger, record)
		}
	case "ledger.list":
		for _, record := range rows(ledger) {
			if record["run_id"] == params["run_id"] {
				chosen = append(chosen, record)
			}
		}
		return chosen
	}
	return nil
}

func answer(request object, replies chan<- object) {
	runtime.LockOSThread()
	params, reply := request["params"].(object), object{"jsonrpc": "2.0", "id": request["id"]}
	place, named := params["home"].(string)
	if !named {
		place = home
	}
	defer func() {
		if problem := recover(); problem != nil {
			reply["error"] = object{"code": -32603, "message": fmt.Sprint(problem)}
			if habit == "poisoned" {
				broken = place
			}
		}
		replies <- reply
	}()
	if broken != "" && broken == place {
		panic("an earlier call failed")
	}
	reply["result"] = perform(request["method"].(string), params)
}

func main() {
	if habit == "signals" { // Each collection interrupts the running threads with a signal.
		go func() {
			for range time.Tick(2 * time.Millisecond) {
				runtime.GC()
			}
		}()
	}
	replies := make(chan object)
	for requests := json.NewDecoder(bufio.NewReader(os.Stdin)); requests.More(); {
		var request object
		check(requests.Decode(&request))
		go answer(request, replies)
		check(json.NewEncoder(os.Stdout).Encode(<-replies))
	}
}
