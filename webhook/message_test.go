package webhook_test

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/webhook"
)

func TestEncodingIsCanonical(t *testing.T) {
	requireEveryField(t, "Event", reflect.ValueOf(fullEvent()))
	got := encode(t, fullEvent()).Body

	// encoding/json sorts a map's keys, at every depth.
	var tree any
	dec := json.NewDecoder(bytes.NewReader(got))
	dec.UseNumber()
	if err := dec.Decode(&tree); err != nil {
		t.Fatal(err)
	}
	var want strings.Builder
	enc := json.NewEncoder(&want)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(tree); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want.String(), string(got)+"\n"); diff != "" {
		t.Error(diff)
	}
}

// requireEveryField keeps a new field from escaping the tests by being omitted.
func requireEveryField(t *testing.T, path string, v reflect.Value) {
	t.Helper()
	switch {
	case v.IsZero():
		t.Errorf("fullEvent does not set %s", path)
	case v.Kind() == reflect.Pointer:
		requireEveryField(t, path, v.Elem())
	case v.Kind() == reflect.Slice:
		requireEveryField(t, path, v.Index(0))
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		for field, value := range v.Fields() {
			requireEveryField(t, path+"."+field.Name, value)
		}
	}
}

func TestEventSurvivesTheWire(t *testing.T) {
	got, err := encode(t, fullEvent()).Event()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(fullEvent(), got); diff != "" {
		t.Error(diff)
	}
}

func TestEncodeWritesUTC(t *testing.T) {
	e := fullEvent()
	for _, at := range []*time.Time{
		&e.Timestamp, &e.Condition.ExpiresAt, &e.Condition.NotBefore,
		&e.Window.Start, &e.Window.End, &e.Window.ClearUntil, &e.Window.Hours[0].Start,
		&e.Closest.Start, &e.Closest.End, &e.Closest.Failures[0].Hours[0], &e.Closest.Suggestion.Start,
		&e.Gap.From, &e.Gap.Until, &e.Gap.ExpectedStart,
	} {
		*at = at.In(time.FixedZone("", 19800))
	}
	if diff := cmp.Diff(string(encode(t, fullEvent()).Body), string(encode(t, e).Body)); diff != "" {
		t.Error(diff)
	}
	if e.Window.Start.Location() == time.UTC || e.Closest.Failures[0].Hours[0].Location() == time.UTC {
		t.Error("Encode changed the caller's event")
	}
}

func TestHourIsFlat(t *testing.T) {
	type values = map[string]float64
	for _, tc := range []struct {
		values     values
		categories map[string]string
		want       string // "" for an error
	}{
		{nil, nil, `{"start":"2026-03-02T12:00:00Z"}`},
		{values{"z": 1.5, "a": math.Copysign(0, -1), "gone": math.NaN()}, map[string]string{"c": "RAIN"}, `{"a":0,"c":"RAIN","start":"2026-03-02T12:00:00Z","z":1.5}`},
		{values{"a": 1e-9, "b": -1e30}, map[string]string{`c"`: "<\n>"}, `{"a":1e-9,"b":-1e+30,"c\"":"<\n>","start":"2026-03-02T12:00:00Z"}`},
		{values{"a": math.Inf(1)}, nil, ""},
		{values{"start": 1}, nil, ""},
		{values{"a": 1}, map[string]string{"a": "X"}, ""},
	} {
		got, err := webhook.Hour{Start: noon, Values: tc.values, Categories: tc.categories}.MarshalJSON()
		if string(got) != tc.want || (err != nil) != (tc.want == "") {
			t.Errorf("%v %v: got %s, %v; want %s", tc.values, tc.categories, got, err, tc.want)
		}
	}
}

func TestDecodingAllowsForNewerSenders(t *testing.T) {
	e, err := webhook.Message{Body: []byte(`{"type":"wake.new","extra":1,
		"window":{"hours":[{"start":"2026-03-02T12:00:00Z","a":null,"b":2,"c":[1]}]}}`)}.Event()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]webhook.Hour{{Start: noon, Values: map[string]float64{"b": 2}}}, e.Window.Hours); diff != "" {
		t.Error(diff)
	}
}

func TestDecodingRefusesWhatIsNoEvent(t *testing.T) {
	for _, body := range []string{
		``, `null`, `[]`, `{}`, `{"type":1}`, `{"type":"wake.met"} x`,
		`{"type":"wake.met","window":{"hours":[{"a":1}]}}`,
		`{"type":"wake.met","resume":` + strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + `}`,
	} {
		if _, err := (webhook.Message{Body: []byte(body)}).Event(); err == nil {
			t.Errorf("%.60q was taken for an event", body)
		}
	}
}

func TestKey(t *testing.T) {
	for want, e := range map[string]webhook.Event{
		"wake:w1":   {WakeID: "w1", Sequence: 1},
		"wake:w1:2": {WakeID: "w1", Sequence: 2},
		"":          {Type: webhook.Test, Sequence: 1},
	} {
		if got := e.Key(); got != want {
			t.Errorf("Key() = %q, want %q", got, want)
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	e := metEvent()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := e.Encode(); err != nil {
			b.Fatal(err)
		}
	}
}
