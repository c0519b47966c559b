package wakemcp

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/weatherwake/weatherwake/internal/api"
)

// mcp-go lacks the tasks extension. So each request about a task is passed on
// as a call of wait_for_wake, and the reply is reworded. The server's own checks,
// middleware and owners then apply to tasks too, and nothing has to be stored.

const (
	tasksExtension = "io.modelcontextprotocol/tasks"
	pollInterval   = 5 * time.Second
)

// taskID is all that there is to a task. It is as hard to guess as its wake's id.
type taskID struct {
	waitArgs
	created time.Time
}

func (id taskID) String() string {
	return fmt.Sprintf("%s.%d.%d", id.WakeID, id.AfterSequence, id.created.UnixMilli())
}

// parseTaskID returns the zero id, which names no wake, for text that is no id.
func parseTaskID(text string) taskID {
	parts := strings.Split(text, ".")
	if len(parts) != 3 {
		return taskID{}
	}
	after, _ := strconv.Atoi(parts[1])
	created, _ := strconv.ParseUint(parts[2], 10, 47) // up to the year 6429
	id := taskID{waitArgs{parts[0], after}, time.UnixMilli(int64(created)).UTC()}
	if id.String() != text {
		return taskID{}
	}
	return id
}

type task struct {
	ResultType     string          `json:"resultType"`
	TaskID         string          `json:"taskId"`
	Status         string          `json:"status"`
	StatusMessage  string          `json:"statusMessage"`
	CreatedAt      time.Time       `json:"createdAt"`
	LastUpdatedAt  time.Time       `json:"lastUpdatedAt"`
	TTL            *int            `json:"ttlMs"` // null: it lasts as long as the wake
	PollIntervalMs int64           `json:"pollIntervalMs"`
	Result         json.RawMessage `json:"result,omitempty"`
}

func newTask(resultType string, id taskID, state waitReply) task {
	t := task{
		ResultType: resultType, TaskID: id.String(), Status: "working", StatusMessage: state.Answer,
		CreatedAt: id.created, LastUpdatedAt: id.created, PollIntervalMs: pollInterval.Milliseconds(),
	}
	if !state.Waiting {
		t.Status, t.LastUpdatedAt = "completed", state.AsOf
	}
	return t
}

// request is a JSON-RPC request that may be about a task.
type request struct {
	JSONRPC string        `json:"jsonrpc"`
	ID      mcp.RequestId `json:"id"`
	Method  mcp.MCPMethod `json:"method"`
	Params  struct {
		Meta      *mcp.Meta       `json:"_meta"`
		Name      string          `json:"name,omitempty"`
		Arguments json.RawMessage `json:"arguments,omitempty"`
		TaskID    string          `json:"taskId,omitempty"`
	} `json:"params"`
}

type response struct {
	JSONRPC string                   `json:"jsonrpc"`
	ID      mcp.RequestId            `json:"id"`
	Result  json.RawMessage          `json:"result,omitempty"`
	Error   *mcp.JSONRPCErrorDetails `json:"error,omitempty"`
}

// taskRequest returns the request in message if it starts a task or names one.
// The tasks of earlier revisions are another protocol, and are left to mcp-go.
func taskRequest(message []byte) (r request, ok bool) {
	if json.Unmarshal(message, &r) != nil || r.ID.IsNil() || !mcp.IsModernProtocol(r.Params.Meta.ProtocolVersion()) {
		return r, false
	}
	switch r.Method {
	case mcp.MethodToolsCall:
		return r, r.Params.Name == waitTool && r.declaresTasks()
	case "tasks/get", "tasks/cancel", "tasks/update":
		return r, true
	}
	return r, false
}

func (r request) declaresTasks() bool {
	capabilities := r.Params.Meta.ClientCapabilities()
	return capabilities != nil && capabilities.Extensions[tasksExtension] != nil
}

// asCall returns the call of wait_for_wake that tells the state of r's task.
func (r request) asCall() []byte {
	if r.Method != mcp.MethodToolsCall {
		r.Params.Arguments = encode(parseTaskID(r.Params.TaskID).waitArgs)
		r.Method, r.Params.Name, r.Params.TaskID = mcp.MethodToolsCall, waitTool, ""
	}
	return encode(r)
}

// answer turns the reply to [request.asCall] into the reply to r.
func (r request) answer(reply response) response {
	var call struct {
		IsError bool      `json:"isError"`
		State   waitReply `json:"structuredContent"`
		Meta    struct {
			Code api.Code `json:"code"`
		} `json:"_meta"`
	}
	if reply.Error != nil || json.Unmarshal(reply.Result, &call) != nil {
		return reply
	}
	code := call.Meta.Code
	switch {
	case r.Method == mcp.MethodToolsCall && call.IsError:
		// The model is told at once, and there is no task.
	case r.Method == mcp.MethodToolsCall:
		id := taskID{call.State.waitArgs, call.State.AsOf}
		reply.Result = encode(newTask("task", id, call.State))
	case !r.declaresTasks():
		reply = r.refuse(mcp.MISSING_REQUIRED_CLIENT_CAPABILITY, "the request must declare the extension "+tasksExtension)
		reply.Error.Data = json.RawMessage(`{"requiredCapabilities":{"extensions":{"` + tasksExtension + `":{}}}}`)
	case code == api.NotFound || code == api.InvalidInput || code == api.Unauthorized:
		reply = r.refuse(mcp.INVALID_PARAMS, "no such task: its wake never existed, or has settled and been removed")
	case call.IsError:
		reply = r.refuse(mcp.INTERNAL_ERROR, "the task's wake cannot be read just now; ask again")
	case r.Method == "tasks/get":
		t := newTask("complete", parseTaskID(r.Params.TaskID), call.State)
		if !call.State.Waiting {
			t.Result = reply.Result
		}
		reply.Result = encode(t)
	default: // the client stops asking, and the wake goes on
		reply.Result = json.RawMessage(`{"resultType":"complete"}`)
	}
	return reply
}

func (r request) refuse(code int, message string) response {
	return response{JSONRPC: mcp.JSONRPC_VERSION, ID: r.ID, Error: &mcp.JSONRPCErrorDetails{Code: code, Message: message}}
}

// encode is for values that were decoded from JSON, and so cannot fail.
func encode[T request | response | task | waitArgs](v T) []byte {
	encoded, _ := json.Marshal(v)
	return encoded
}
