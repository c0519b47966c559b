package wakemcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// WithTasks makes a server declare MCP's tasks extension, with which
// wait_for_wake wakes the agent itself. Serve it through [TasksOverStdio] or
// [TasksOverHTTP]. It replaces what [server.WithExtensions] has declared.
func WithTasks() server.ServerOption {
	return server.WithExtensions(map[string]any{tasksExtension: struct{}{}})
}

// TasksOverStdio returns the streams to give to [server.StdioServer.Listen] in
// place of in and out. Messages that are about no task pass unchanged.
func TasksOverStdio(in io.Reader, out io.Writer) (io.Reader, io.Writer) {
	f := &stdioFilter{in: bufio.NewReader(in), out: out}
	return f, f
}

type stdioFilter struct {
	in      *bufio.Reader
	out     io.Writer
	unread  []byte   // the rest of the last line
	pending sync.Map // each request about a task, by its id, until it is answered
}

func (f *stdioFilter) Read(p []byte) (int, error) {
	if len(f.unread) == 0 {
		line, err := f.in.ReadBytes('\n')
		if len(line) == 0 {
			return 0, err
		}
		if r, ok := taskRequest(line); ok {
			f.pending.Store(r.ID.String(), r)
			line = append(r.asCall(), '\n')
		}
		f.unread = line
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

// Write relies on mcp-go, which writes one whole message at a time.
func (f *stdioFilter) Write(line []byte) (int, error) {
	var reply response
	if json.Unmarshal(line, &reply) != nil || reply.Result == nil && reply.Error == nil {
		return f.out.Write(line)
	}
	r, ok := f.pending.LoadAndDelete(reply.ID.String())
	if !ok {
		return f.out.Write(line)
	}
	_, err := f.out.Write(append(encode(r.(request).answer(reply)), '\n'))
	return len(line), err
}

// maxTaskRequest is far above any real request about a task, in bytes.
const maxTaskRequest = 64 << 10

// TasksOverHTTP wraps a [server.StreamableHTTPServer]. Requests that are about no
// task pass unchanged.
func TasksOverHTTP(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		method := r.Header.Get(mcp.HeaderMethod)
		name, _ := mcp.DecodeHeaderValue(r.Header.Get(mcp.HeaderName))
		if !strings.HasPrefix(method, "tasks/") && name != waitTool {
			next.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(io.LimitReader(r.Body, maxTaskRequest)) // next reports a body that is cut short
		r = r.Clone(r.Context())
		asked, ok := taskRequest(body)
		switch {
		case !ok:
			r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
			next.ServeHTTP(w, r)
		case method != string(asked.Method) || asked.Method != mcp.MethodToolsCall && name != asked.Params.TaskID:
			writeResponse(w, asked.refuse(mcp.HEADER_MISMATCH, "Mcp-Method and Mcp-Name must repeat the method and the taskId"))
		default:
			serveTask(w, r, asked, next)
		}
	})
}

func serveTask(w http.ResponseWriter, r *http.Request, asked request, next http.Handler) {
	call := asked.asCall()
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(call)), int64(len(call))
	r.Header.Set(mcp.HeaderMethod, string(mcp.MethodToolsCall))
	r.Header.Set(mcp.HeaderName, waitTool)
	held := &heldResponse{ResponseWriter: w, status: http.StatusOK}
	next.ServeHTTP(held, r)

	var reply response
	if json.Unmarshal(held.body.Bytes(), &reply) == nil && reply.Result != nil {
		writeResponse(w, asked.answer(reply))
		return
	}
	w.WriteHeader(held.status)
	_, _ = held.body.WriteTo(w) // the client has gone
}

func writeResponse(w http.ResponseWriter, reply response) {
	w.Header().Set("Content-Type", "application/json")
	if reply.Error != nil && reply.Error.Code != mcp.INTERNAL_ERROR {
		w.WriteHeader(http.StatusBadRequest)
	}
	_, _ = w.Write(encode(reply)) // the client has gone
}

// heldResponse keeps back all but the headers.
type heldResponse struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (h *heldResponse) WriteHeader(status int)      { h.status = status }
func (h *heldResponse) Write(p []byte) (int, error) { return h.body.Write(p) }
