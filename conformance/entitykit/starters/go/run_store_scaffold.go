// Keeps a case's store objects by their `via`, and makes the stand-in stores.
package main

import "sync"

var (
	stores, ledgers        = &storeObjects[*Store]{create: openStore}, &storeObjects[*Ledger]{create: openLedger}
	storeOpen, withStore   = stores.open, stores.giving
	ledgerOpen, withLedger = ledgers.open, ledgers.giving
)

type storeObjects[T interface{ Close() }] struct {
	sync.Mutex
	create func(home string) (T, error)
	home   string
	byName map[string]T
}

func (o *storeObjects[T]) open(params object) (any, error) {
	for _, old := range o.byName {
		old.Close()
	}
	o.home, o.byName = params["home"].(string), map[string]T{}
	_, err := o.named("first")
	return nil, err
}

func (o *storeObjects[T]) giving(rule func(object, T) (any, error)) method {
	return func(params object) (any, error) {
		name, given := params["via"].(string)
		if !given {
			name = "first"
		}
		store, err := o.named(name)
		if err != nil {
			return nil, err
		}
		return rule(params, store)
	}
}

func (o *storeObjects[T]) named(name string) (store T, err error) {
	o.Lock()
	defer o.Unlock()
	store, made := o.byName[name]
	if !made {
		if store, err = o.create(o.home); err == nil {
			o.byName[name] = store
		}
	}
	return store, err
}

// StandIn is a store whose functions are nil where it lacks them.
type StandIn struct {
	Load         func(runID string) object
	ListRunIndex func(sessionID, role string, limit int) []object // "" matches any, and a limit of 0 is 100.
	SessionKinds func(sessionID string) []any
}

func withStandIn(rule func(object, StandIn) (any, error)) method {
	return func(params object) (any, error) {
		script, standIn := params["store"].(object), StandIn{}
		if runs, given := script["runs"].([]any); given {
			standIn.Load = func(runID string) object {
				for _, run := range runs {
					if run.(object)["run_id"] == runID {
						return run.(object)
					}
				}
				return nil
			}
		}
		if rows, given := script["rows"].([]any); given {
			standIn.ListRunIndex = func(sessionID, role string, limit int) []object {
				if limit == 0 {
					limit = 100
				}
				found := []object{}
				for _, each := range rows {
					row := each.(object)
					fits := (sessionID == "" || row["session_id"] == sessionID) && (role == "" || row["role"] == role)
					if fits && len(found) < limit {
						found = append(found, row)
					}
				}
				return found
			}
		}
		if kinds, given := script["kinds"].(object); given {
			standIn.SessionKinds = func(sessionID string) []any {
				found, _ := kinds[sessionID].([]any)
				return found
			}
		}
		return rule(params, standIn)
	}
}
