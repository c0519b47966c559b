package mcptool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/internal/mcptool/tooltest"
)

type args struct {
	Location *forecast.Location `json:"location,omitempty"`
	Limit    int                `json:"limit,omitempty"`
	Hours    *int               `json:"hours,omitempty"`
	Watch    bool               `json:"watch,omitempty"`
	Label    string             `json:"label,omitempty"`
	Source   string             `json:"source,omitempty"`
	Rules    []string           `json:"rules,omitempty"`
	Resume   json.RawMessage    `json:"resume,omitempty"`
}

func addEcho(s *server.MCPServer) {
	mcptool.Tool[args, args]{
		Name: "echo",
		Fields: api.LocationFields().With(api.Fields{
			"limit":  api.Count("", 1, 48, 24),
			"source": api.Choice("", "auto", "open-meteo"),
		}),
		Run: func(_ context.Context, in args) (mcptool.Reply[args], error) {
			return mcptool.Reply[args]{Value: in, JSON: true}, nil
		},
	}.Add(s)
}

func TestAnyLosslessEncodingGivesTheSameArguments(t *testing.T) {
	c := tooltest.Connect(t, addEcho)
	for plain, others := range map[string][]string{
		`{"limit":24,"source":"auto"}`: {`{}`, `null`, `"{}"`, `{"limit":null,"location":"null","source":" ","resume":null}`,
			`{"limit":"","hours":" ","watch":"","rules":"","location":""}`},
		`{"location":{"latitude":59.91,"longitude":-10},"limit":6,"source":"auto"}`: {
			`{"location":{"latitude":"59.91","longitude":" -10 "},"limit":"6"}`,
			`{"location":"{\"latitude\":59.91,\"longitude\":\"-1e1\"}","limit":6.0}`,
			`{"location":{"latitude":59.91,"longitude":-10,"location_id":""},"limit":"+6.0"}`,
		},
		`{"limit":24,"hours":0,"watch":true,"source":"open-meteo"}`: {`{"hours":"0","watch":" True","source":" Open Meteo"}`},
		`{"limit":24,"label":"0.10","source":"auto"}`:               {`{"label":0.10}`},
		`{"limit":24,"label":"null","source":"auto"}`:               {`{"label":"null"}`},
		`{"limit":24,"source":"auto","rules":["a < 1","b"]}`:        {`{"rules":"[\"a < 1\", \"b\"]"}`},
		`{"limit":24,"source":"auto","resume":"{\"a\":1}"}`:         {`{"resume":"{\"a\":1}"}`},
	} {
		for _, other := range append(others, plain) {
			if got := c.OK(t, "echo", other).Text; got != plain {
				t.Errorf("%s was read as %s, want %s", other, got, plain)
			}
		}
	}
}

func TestEveryArgumentHasAType(t *testing.T) {
	s := server.NewMCPServer("test", "0")
	addEcho(s)
	var schema struct {
		Properties map[string]struct{ Type string }
	}
	if err := json.Unmarshal(s.GetTool("echo").Tool.RawInputSchema, &schema); err != nil || len(schema.Properties) == 0 {
		t.Fatalf("the schema has no arguments: %v", err)
	}
	for name, property := range schema.Properties {
		if property.Type == "" {
			t.Errorf("%s has no type", name)
		}
	}
	c := tooltest.Connect(t, addEcho)
	for _, resume := range []string{`{"a":1}`, `"text"`, `[1,2]`, `1.50`, `true`} {
		c.OK(t, "echo", `{"resume":`+resume+`}`).Says(t, `"resume":`+resume)
	}
}

func TestBadArgumentsAreRefusedByName(t *testing.T) {
	c := tooltest.Connect(t, addEcho)
	for arguments, want := range map[string]string{
		`{"limit":"six"}`:         `limit: got "six", but needs a whole number from 1 to 48`,
		`{"limit":49}`:            "limit: got 49",
		`{"limit":0}`:             "limit: got 0",
		`{"limit":1.5}`:           "limit: got 1.5",
		`{"limit":true}`:          "limit: got true",
		`{"hours":"NaN"}`:         "hours:",
		`{"hours":"0x1p4"}`:       "hours:",
		`{"hours":"1e999"}`:       "hours:",
		`{"hours":1e30}`:          "hours:",
		`{"watch":"yes"}`:         "watch: got \"yes\", but needs true or false",
		`{"label":{}}`:            "label: got {}, but needs a string",
		`{"rules":"a < 1"}`:       "a list in square brackets",
		`{"rules":["a",null]}`:    "rules[1]:",
		`{"source":"openmeteo"}`:  "the nearest is open-meteo",
		`{"limt":3}`:              "limt: is not a field; the nearest is limit",
		`{"Limit":3}`:             "the nearest is limit",
		`{"latitude":3}`:          "latitude: belongs inside location",
		`[1]`:                     "arguments:",
		`{"location":"Oslo"}`:     "Never a place name",
		`{"location":{"lat":1}}`:  "location.lat: is not a field; the nearest is latitude",
		`{"location":{"lon":10}}`: "the nearest is longitude",

		`{"location":{"latitude":91,"longitude":0}}`:       "location.latitude: got 91, but needs a number from -90 to 90",
		`{"location":{"latitude":"59,9","longitude":0}}`:   "with a point and no comma",
		`{"limit":"` + strings.Repeat("9", 100_000) + `"}`: "limit:",
	} {
		if text := c.Fail(t, "echo", arguments, want, "Correct the arguments"); len(text) > 400 {
			t.Errorf("the refusal of %.40s has %d bytes", arguments, len(text))
		}
	}
}

func TestNumbersStayExactOnEveryTransport(t *testing.T) {
	s := server.NewMCPServer("test", "0")
	addEcho(s)
	web := httptest.NewServer(server.NewStreamableHTTPServer(s))
	t.Cleanup(web.Close)

	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() { serverOut.CloseWithError(server.NewStdioServer(s).Listen(t.Context(), serverIn, serverOut)) }()
	stdio := client.NewClient(transport.NewIO(clientIn, clientOut, io.NopCloser(strings.NewReader(""))))
	inProcess, inProcessErr := client.NewInProcessClient(s)
	overHTTP, httpErr := client.NewStreamableHttpClient(web.URL)
	if err := errors.Join(inProcessErr, httpErr); err != nil {
		t.Fatal(err)
	}

	for name, c := range map[string]*client.Client{"in process": inProcess, "http": overHTTP, "stdio": stdio} {
		t.Run(name, func(t *testing.T) {
			tooltest.Start(t, c)
			const resume = `"resume":{"id":9007199254740993,"price":0.10000000000000000001,"s":"🌧\u0000"}`
			result, err := c.CallTool(t.Context(), tooltest.Request("echo", "{"+resume+"}"))
			if err != nil {
				t.Fatal(err)
			}
			for _, got := range []string{string(result.RawStructuredContent), mcp.GetTextFromContent(result.Content[0])} {
				if !strings.Contains(got, resume) {
					t.Errorf("got %s, want %s in it", got, resume)
				}
			}
		})
	}
}

// answering returns a client of a tool named "t" that runs run.
func answering[Out any](t *testing.T, run func() (mcptool.Reply[Out], error)) *tooltest.Client {
	return tooltest.Connect(t, mcptool.Tool[struct{}, Out]{
		Name: "t", Run: func(context.Context, struct{}) (mcptool.Reply[Out], error) { return run() },
	}.Add)
}

func TestFailuresSayWhatToDo(t *testing.T) {
	tomorrow := time.Date(2026, 5, 2, 0, 0, 0, 0, time.UTC)
	for want, err := range map[string]error{
		"Try again after 2026-05-02T00:00:00Z, or ask the operator": &forecast.Error{Kind: forecast.OverBudget, RetryAt: tomorrow},
		"Check the coordinates":         forecast.Errorf(forecast.NoCoverage, "not here"),
		"The same call will fail again": fmt.Errorf("wrapped: %w", forecast.Errorf(forecast.Permanent, "bad key")),
		"Try again in a minute":         forecast.Errorf(forecast.Transient, "down"),
		"was cancelled":                 context.Canceled,
		"Error: disk [2J full.\nTry":    errors.New("disk\n\x1b[2J full"),
	} {
		answering(t, func() (mcptool.Reply[args], error) { return mcptool.Reply[args]{}, err }).Fail(t, "t", "{}", want)
	}
}

func TestAPanicIsAFailureThatShowsNothing(t *testing.T) {
	c := answering(t, func() (mcptool.Reply[args], error) { panic("key=hunter2") })
	if text := c.Fail(t, "t", "{}", "t broke down"); strings.Contains(text, "hunter2") || strings.Contains(text, ".go") {
		t.Errorf("the failure shows too much: %s", text)
	}
}

func TestLongJSONStaysValidAndSaysWhatIsLeftOut(t *testing.T) {
	many := map[string]int{}
	for i := range 5000 {
		many[fmt.Sprint("key", i)] = i
	}
	for name, part := range map[string]any{
		"list":    strings.Fields(strings.Repeat("word ", 20_000)),
		"string":  strings.Repeat("é\"", 40_000),
		"members": many,
		"nested":  [][]string{{strings.Repeat("x", 60_000)}},
	} {
		t.Run(name, func(t *testing.T) {
			type out struct {
				ID   json.RawMessage `json:"id"`
				Part any             `json:"part"`
			}
			r := answering(t, func() (mcptool.Reply[out], error) {
				return mcptool.Reply[out]{Value: out{json.RawMessage("9007199254740993"), part}, JSON: true}, nil
			}).OK(t, "t", "{}")
			r.Says(t, `"id":9007199254740993`, "only part of: part")
			if whole, _ := json.Marshal(part); !json.Valid([]byte(r.Text)) || r.At("part") != string(whole) {
				t.Error("want valid text and complete structured content")
			}
		})
	}
}

func TestLongMarkdownIsCutWithANote(t *testing.T) {
	answering(t, func() (mcptool.Reply[args], error) {
		return mcptool.Reply[args]{Markdown: strings.Repeat("🌧", 10_000)}, nil
	}).OK(t, "t", "{}").Says(t, "🌧…\n\nThe text was cut")
}

func TestEscape(t *testing.T) {
	got := mcptool.Escape("a|b\r\n# [x](y) <b> *c* `d` \x1b[0m\u202e")
	if want := "a\\|b \\# \\[x\\](y) \\<b\\> \\*c\\* \\`d\\` \\[0m"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
