package resume_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/weatherwake/weatherwake/webhook"
)

// These servers refuse what each engine refuses, and mislead where it
// misleads. Each adds to got the values that would reach a run.

const (
	apiKey     = "hush"
	signingKey = "signkey-test-00ff"
)

// route serves one pattern, for JSON bodies only.
func route(mux *http.ServeMux, pattern string, answer func(r *http.Request, body []byte) (int, string)) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		status, text := http.StatusUnsupportedMediaType, ""
		if r.Method == http.MethodGet || err == nil && json.Valid(body) && r.Header.Get("Content-Type") == "application/json" {
			status, text = answer(r, body)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, text)
	})
}

func temporalServer(got *log) http.Handler {
	mux := http.NewServeMux()
	var seen sync.Map
	route(mux, "POST /api/v1/namespaces/{ns}/workflows/{id}/signal/weatherwake", func(r *http.Request, body []byte) (int, string) {
		var signal struct {
			Input     []json.RawMessage
			RequestID string
		}
		switch {
		case r.Header.Get("Authorization") != "Bearer "+apiKey:
			return 401, `{"code":16}`
		case json.Unmarshal(body, &signal) != nil || len(signal.Input) != 1 || !strings.HasPrefix(signal.RequestID, "wake:"):
			return 400, `{"code":3}`
		case r.PathValue("ns") != "default":
			return 404, `{"code":5,"details":[{"@type":"type.googleapis.com/temporal.api.errordetails.v1.NamespaceNotFoundFailure"}]}`
		case r.PathValue("id") == "closed":
			return 404, `{"code":5,"message":"workflow execution already completed"}`
		case r.PathValue("id") != "lift 42?#%":
			return 404, `{"code":5,"message":"workflow not found for ID: ` + r.PathValue("id") + `"}`
		}
		if _, repeat := seen.LoadOrStore(signal.RequestID, true); !repeat {
			got.add(string(signal.Input[0]))
		}
		return 200, `{}`
	})
	return mux
}

func vercelServer(got *log, secrets *webhook.Secrets) http.Handler {
	mux := http.NewServeMux()
	route(mux, "POST /.well-known/workflow/v1/webhook/{token}", func(r *http.Request, body []byte) (int, string) {
		if r.PathValue("token") != "random" {
			return 404, ""
		}
		got.add(string(body))
		return 202, ""
	})
	route(mux, "POST /api/wake", func(r *http.Request, body []byte) (int, string) {
		if _, err := secrets.Verify(r.Header, body, noon); err != nil {
			return 401, ""
		}
		got.add(string(body))
		return 200, ""
	})
	return mux
}

func triggerDevServer(got *log) http.Handler {
	mux := http.NewServeMux()
	var tokens sync.Map
	tokens.Store("waitpoint_open", "WAITING")
	tokens.Store("waitpoint_late", "TIMED_OUT")
	route(mux, "POST /api/v1/waitpoints/tokens/{id}/complete", func(r *http.Request, body []byte) (int, string) {
		var completion struct{ Data json.RawMessage }
		_, known := tokens.Load(r.PathValue("id"))
		switch {
		case r.ContentLength < 0:
			return 413, ""
		case r.Header.Get("Authorization") != "Bearer "+apiKey:
			return 401, ""
		case json.Unmarshal(body, &completion) != nil || completion.Data == nil:
			return 400, ""
		case !known:
			return 404, `{"error":"Waitpoint not found"}`
		case tokens.CompareAndSwap(r.PathValue("id"), "WAITING", "COMPLETED"):
			got.add(string(completion.Data))
		}
		return 200, `{"success":true}`
	})
	route(mux, "GET /api/v1/waitpoints/tokens/{id}", func(r *http.Request, _ []byte) (int, string) {
		if r.Header.Get("Authorization") != "Bearer "+apiKey {
			return 401, ""
		}
		status, _ := tokens.Load(r.PathValue("id"))
		return 200, fmt.Sprintf(`{"status":%q}`, status)
	})
	return mux
}

func hatchetServer(got *log) http.Handler {
	mux := http.NewServeMux()
	route(mux, "POST /api/v1/tenants/{tenant}/events", func(*http.Request, []byte) (int, string) {
		return 400, "EventCreate is deprecated"
	})
	route(mux, "POST /api/v1/stable/tenants/acme/webhooks/{name}", func(r *http.Request, body []byte) (int, string) {
		_, password, _ := r.BasicAuth()
		switch {
		case r.PathValue("name") != "weatherwake":
			return 400, ""
		case r.Header.Get("X-API-Key") != apiKey && password != apiKey:
			return 403, ""
		}
		got.add(string(body))
		return 204, ""
	})
	return mux
}

func inngestServer(got *log) http.Handler {
	mux := http.NewServeMux()
	route(mux, "POST /e/{key}", func(r *http.Request, body []byte) (int, string) {
		var e struct {
			Name, ID string
			Data     json.RawMessage
		}
		switch {
		case r.PathValue("key") != apiKey:
			return 401, "no such key: " + r.PathValue("key")
		case json.Unmarshal(body, &e) != nil || !strings.HasPrefix(e.ID, "wake:") || !strings.HasPrefix(string(e.Data), "{"), e.Name == "breaks":
			return 400, ""
		case e.Name == "weatherwake/settled":
			got.add(string(e.Data))
		}
		return 200, `{"ids":["1"],"status":200}`
	})
	route(mux, "POST /v1/signals", func(r *http.Request, body []byte) (int, string) {
		var s struct {
			Signal string
			Data   json.RawMessage
		}
		switch {
		case r.Header.Get("Authorization") != fmt.Sprintf("Bearer signkey-test-%x", sha256.Sum256([]byte{0x00, 0xff})):
			return 401, ""
		case json.Unmarshal(body, &s) != nil || s.Signal != "lift/42":
			return 404, ""
		}
		got.add(string(s.Data))
		return 200, `{"data":{"run_id":"1"}}`
	})
	return mux
}

func restateServer(got *log) http.Handler {
	mux := http.NewServeMux()
	route(mux, "POST /restate/awakeables/{id}/resolve", func(r *http.Request, body []byte) (int, string) {
		if !strings.HasPrefix(r.PathValue("id"), "sign_") {
			return 400, ""
		}
		if r.PathValue("id") != "sign_finished" {
			got.add(string(body))
		}
		return 202, ""
	})
	return mux
}
