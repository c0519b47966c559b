package wakehttp

import (
	"net/http"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
)

// addRoutes adds every route. One that has a tool has its name.
func (s *server) addRoutes() {
	route[wake.Request, wake.Wake]{
		method: http.MethodPost, path: "/v1/wakes", name: "register_wake", summary: "Register a wake",
		fields: operation.RequestFields(s.Engine, true), run: operation.Register, created: createdWake,
	}.add(s)
	route[operation.ListArgs, wake.Page]{
		method: http.MethodGet, path: "/v1/wakes", name: "list_wakes", summary: "List wakes",
		fields: operation.ListFields(), run: operation.List,
	}.add(s)
	route[operation.IDArgs, wake.Wake]{
		method: http.MethodGet, path: "/v1/wakes/{id}", name: "wake_status", summary: "Read a wake",
		run: operation.Get,
	}.add(s)
	route[operation.UpdateArgs, wake.Wake]{
		method: http.MethodPatch, path: "/v1/wakes/{id}", name: "update_wake", summary: "Change a live wake",
		fields: operation.UpdateFields(s.Engine, true), run: operation.Update,
	}.add(s)
	route[operation.IDArgs, wake.Wake]{
		method: http.MethodDelete, path: "/v1/wakes/{id}", name: "cancel_wake", summary: "Cancel a wake",
		run: operation.Cancel,
	}.add(s)
	route[wake.Undelivered, operation.Discarded]{
		method: http.MethodPost, path: "/v1/discards", name: "discard_events", summary: "Give up on events that are pending or have failed",
		fields: api.Fields{"id": {Doc: "A wake's id, or one event's webhook_id."}, "target": {Doc: "Only this target's events."}},
		run:    operation.Discard,
	}.add(s)
	route[operation.PreviewArgs, wake.Preview]{
		method: http.MethodPost, path: "/v1/previews", name: "preview_wake", summary: "Judge a wake now, and store nothing",
		fields: operation.PreviewFields(s.Engine, true), run: operation.Preview, search: true,
	}.add(s)
	route[operation.WindowsArgs, wake.Windows]{
		method: http.MethodPost, path: "/v1/windows", name: "find_windows", summary: "Rank the windows at some sites, and store nothing",
		fields: operation.WindowsFields(s.Engine, true), run: operation.FindWindows, search: true,
	}.add(s)
	route[operation.ObserveArgs, wake.Observed]{
		method: http.MethodPost, path: "/v1/observations", name: "add_observations", summary: "Store what your own instrument measured",
		fields: operation.ObserveFields(), run: operation.Observe,
	}.add(s)
}

// createdWake gives a relative address, which holds under any prefix.
func createdWake(w wake.Wake) (location string) {
	if !w.Created {
		return ""
	}
	return "wakes/" + w.ID
}
