package wakemcp_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/mcptool/tooltest"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakemcp"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

const (
	withTasks    = `{"extensions":{"io.modelcontextprotocol/tasks":{}}}`
	withoutTasks = `{}`
)

// send makes one request of revision 2026-07-28, and returns the response.
// name is the tool's, or the task's id.
type send func(method, name, arguments, capabilities string) tooltest.Result

func message(method, name, arguments, capabilities string) string {
	params := fmt.Sprintf(`"taskId":%q`, name)
	if method == "tools/call" {
		params = fmt.Sprintf(`"name":%q,"arguments":%s`, name, arguments)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":%q,"params":{%s,"_meta":{`+
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":%s}}}`, method, params, capabilities)
}

func newServer(t *testing.T, cfg wakemcp.Config) *server.MCPServer {
	s := server.NewMCPServer("host", "1", wakemcp.WithTasks())
	if err := wakemcp.Mount(s, cfg); err != nil {
		t.Fatal(err)
	}
	return s
}

func overStdio(t *testing.T, cfg wakemcp.Config) send {
	stdin, requests := io.Pipe()
	responses, stdout := io.Pipe()
	in, out := wakemcp.TasksOverStdio(stdin, stdout)
	stdio := server.NewStdioServer(newServer(t, cfg))
	var listening sync.WaitGroup
	listening.Go(func() { _ = stdio.Listen(t.Context(), in, out) }) // ends with the test
	t.Cleanup(func() {
		_ = requests.Close()
		listening.Wait()
	})
	lines := bufio.NewReader(responses)
	return func(method, name, arguments, capabilities string) tooltest.Result {
		fmt.Fprintln(requests, message(method, name, arguments, capabilities))
		line := must(lines.ReadBytes('\n'))
		return tooltest.Result{Text: string(line), JSON: line}
	}
}

func post(handler http.Handler, method, name, body string) tooltest.Result {
	r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(body))
	r.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {method}, "Mcp-Name": {name},
	}
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return tooltest.Result{Text: w.Body.String(), JSON: w.Body.Bytes()}
}

func httpServer(t *testing.T, cfg wakemcp.Config) http.Handler {
	return wakemcp.TasksOverHTTP(server.NewStreamableHTTPServer(newServer(t, cfg), server.WithStateLess(true)))
}

func overHTTP(t *testing.T, cfg wakemcp.Config) send {
	handler := httpServer(t, cfg)
	return func(method, name, arguments, capabilities string) tooltest.Result {
		return post(handler, method, name, message(method, name, arguments, capabilities))
	}
}

func (s send) wait(t *testing.T, wakeID string, after int) (taskID string) {
	t.Helper()
	r := s("tools/call", "wait_for_wake", fmt.Sprintf(`{"wake_id":%q,"after_sequence":%d}`, wakeID, after), withTasks)
	r.Has(t, want{"result.resultType": `"task"`, "result.ttlMs": "null"})
	return strings.Trim(r.At("result.taskId"), `"`)
}

func (s send) poll(taskID string) tooltest.Result { return s("tasks/get", taskID, "", withTasks) }

var (
	working = want{"result.status": `"working"`, "result.result": ""}
	unknown = want{"error.code": "-32602", "result": ""}
)

func completedWith(event string) want {
	return want{"result.status": `"completed"`, "result.result.structuredContent.event.type": event}
}

// gusty has a lull from hour 10, and a wake that watches for it.
func gusty(t *testing.T, cfg waketest.Config) (*waketest.World, wake.Spec) {
	w := waketest.New(t, cfg)
	w.SetDuring(0, 10, rule.WindGust, 50)
	return w, wake.Spec{
		Site: forecast.Site{Lat: 41, Lng: -74}, Rules: []string{"wind_gust_kmh < 30"}, Watch: true, Resume: []byte(`{"n":9007199254740993}`),
	}
}

func TestTasks(t *testing.T) {
	for transport, connect := range map[string]func(*testing.T, wakemcp.Config) send{"stdio": overStdio, "HTTP": overHTTP} {
		setUp := func(t *testing.T) (*waketest.World, send, string) {
			w, spec := gusty(t, waketest.Config{})
			return w, connect(t, wakemcp.Config{Engine: w.Engine}), w.MustRegister(spec).ID
		}
		t.Run(transport+"/each event completes a task, on any server", func(t *testing.T) {
			w, client, id := setUp(t)
			first := client.wait(t, id, 0)
			w.Advance(time.Hour)
			client.poll(first).Has(t, working)
			w.Advance(5 * time.Hour)
			other := connect(t, wakemcp.Config{Engine: w.Engine})
			other.poll(first).Has(t, completedWith(`"wake.met"`))
			other.poll(first).Says(t, `"resume":{"n":9007199254740993}`, "call again with after_sequence 1")

			second := other.wait(t, id, 1)
			other.poll(second).Has(t, working)
			w.Set(rule.WindGust, 50)
			w.Advance(4 * time.Hour)
			client.poll(second).Has(t, completedWith(`"wake.revoked"`))
			client.poll(first).Has(t, completedWith(`"wake.met"`))
			client.poll(first).Says(t, "This is out of date")
		})
		t.Run(transport+"/cancelling a task leaves the wake", func(t *testing.T) {
			w, client, id := setUp(t)
			client("tasks/cancel", client.wait(t, id, 0), "", withTasks).Has(t, want{"result": `{"resultType":"complete"}`})
			w.Advance(6 * time.Hour)
			expectEvents(t, w, "met 1 Mar 10:00Z")
		})
		t.Run(transport+"/a wake that is cancelled, and then pruned", func(t *testing.T) {
			w, client, id := setUp(t)
			task := client.wait(t, id, 0)
			must(w.Cancel(t.Context(), id))
			client.poll(task).Has(t, completedWith(""))
			client.poll(task).Says(t, "The wake is cancelled")
			w.Advance(32 * 24 * time.Hour)
			client.poll(task).Has(t, unknown)
		})
		t.Run(transport+"/no worker", func(t *testing.T) {
			w, client, id := setUp(t)
			task := client.wait(t, id, 0)
			w.Clock.Advance(15 * time.Minute) // as between runs from cron
			client.poll(task).Has(t, working)
			w.Clock.Advance(10 * time.Minute)
			client.poll(task).Has(t, completedWith(""))
			client.poll(task).Says(t, "No worker")
		})
		t.Run(transport+"/a client without the extension", func(t *testing.T) {
			_, client, id := setUp(t)
			client("tools/call", "wait_for_wake", `{"wake_id":"`+id+`"}`, withoutTasks).
				Has(t, want{"result.taskId": "", "result.structuredContent.waiting": "true"})
			client("tasks/get", client.wait(t, id, 0), "", withoutTasks).Has(t, want{"error.code": "-32021"})
		})
		t.Run(transport+"/bad requests", func(t *testing.T) {
			_, client, id := setUp(t)
			client("tools/call", "wait_for_wake", `{"wake_id":"wk_0"}`, withTasks).Has(t, want{"result.isError": "true", "result.taskId": ""})
			for _, task := range []string{"x", id, id + ".-1.0", id + ".0.x", "wk_0.0.0"} {
				client.poll(task).Has(t, unknown)
			}
		})
		t.Run(transport+"/an owner sees only its own", func(t *testing.T) {
			w, spec := gusty(t, waketest.Config{})
			as := func(owner string) send {
				return connect(t, wakemcp.Config{Engine: w.Engine, Owner: func(context.Context, mcp.CallToolRequest) (string, error) { return owner, nil }})
			}
			task := as("ann").wait(t, must(w.For("ann").Register(t.Context(), spec)).ID, 0)
			as("ann").poll(task).Has(t, working)
			for _, method := range []string{"tasks/get", "tasks/cancel", "tasks/update"} {
				as("bob")(method, task, "", withTasks).Has(t, unknown)
			}
		})
	}
}

func TestHeadersMustRepeatTheTask(t *testing.T) {
	w, spec := gusty(t, waketest.Config{})
	cfg := wakemcp.Config{Engine: w.Engine}
	task := overHTTP(t, cfg).wait(t, w.MustRegister(spec).ID, 0)
	body := message("tasks/get", task, "", withTasks)
	post(httpServer(t, cfg), "tasks/get", "another", body).Has(t, want{"error.code": "-32020"})
	post(httpServer(t, cfg), "tasks/cancel", task, body).Has(t, want{"error.code": "-32020"})
}

// countingStore counts the reads that a poll might make.
type countingStore struct {
	*memory.Store
	reads atomic.Int32
}

func (s *countingStore) Get(ctx context.Context, id string) (store.Wake, error) {
	s.reads.Add(1)
	return s.Store.Get(ctx, id)
}

func (s *countingStore) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	s.reads.Add(1)
	return s.Store.Events(ctx, q)
}

func (s *countingStore) Load(ctx context.Context, key string, now time.Time) ([]byte, error) {
	s.reads.Add(1)
	return s.Store.Load(ctx, key, now)
}

func TestAPollIsOneRead(t *testing.T) {
	db := &countingStore{Store: memory.New()}
	w, spec := gusty(t, waketest.Config{Engine: wake.Config{Store: db}})
	client := overHTTP(t, wakemcp.Config{Engine: w.Engine})
	task := client.wait(t, w.MustRegister(spec).ID, 0)
	w.Advance(time.Hour)
	db.reads.Store(0)
	client.poll(task).Has(t, working)
	if n := db.reads.Load(); n != 1 {
		t.Errorf("a poll made %d reads", n)
	}
}
