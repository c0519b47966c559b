package record

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// fullWake gives every stored field a value of its own, so that a field which
// the layout lacks or misplaces is noticed.
func fullWake() *Wake {
	n := 0
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		n++
		switch v.Kind() {
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Int, reflect.Int64:
			v.SetInt(int64(n))
		case reflect.Uint8:
			v.SetUint(uint64(n))
		case reflect.Float64:
			v.SetFloat(-float64(n) / 7)
		case reflect.String:
			v.SetString(fmt.Sprint("é\x00", n))
		case reflect.Pointer:
			if v.Type() == reflect.TypeFor[*decision.ParsedRules]() || v.Type() == reflect.TypeFor[*decision.Job]() {
				return // parsed again at each read
			}
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem())
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
			fill(v.Index(0))
			fill(v.Index(1))
		default:
			if at, ok := reflect.TypeAssert[*time.Time](v.Addr()); ok {
				*at = time.Date(1900+n, 3, 1, 0, 0, 0, n, time.UTC)
				return
			}
			for _, field := range v.Fields() {
				if field.CanSet() {
					fill(field)
				}
			}
		}
	}
	w := new(Wake)
	fill(reflect.ValueOf(&w.Plan).Elem())
	fill(reflect.ValueOf(&w.State).Elem())
	fill(reflect.ValueOf(&w.Misses).Elem())
	w.Plan.Key, w.State.Status, w.State.Due = "", "", time.Time{} // columns of the row
	w.Plan.Notes = nil                                            // for one reply only
	return w
}

func mustPack(t *testing.T, w *Wake) []byte {
	t.Helper()
	body, err := pack(w)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func TestBodyKeepsEveryField(t *testing.T) {
	wakes := []*Wake{{}, fullWake()}
	// Flags are all alike in a full wake, so each is also tried alone.
	for field := range reflect.TypeFor[spec.Spec]().Fields() {
		if field.Type.Kind() == reflect.Bool {
			w := new(Wake)
			reflect.ValueOf(&w.Plan.Spec).Elem().FieldByIndex(field.Index).SetBool(true)
			wakes = append(wakes, w)
		}
	}
	for _, want := range wakes {
		got := new(Wake)
		if err := unpack(mustPack(t, want), got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Wake{}, decision.Plan{})); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func format1Sample(t *testing.T) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/body1.hex")
	if err != nil {
		t.Fatal(err)
	}
	body, err := hex.DecodeString(strings.Join(strings.Fields(string(text)), ""))
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func TestBodyOfFormat1StaysReadable(t *testing.T) {
	stored, got, want := format1Sample(t), new(Wake), new(Wake)
	values, err := os.ReadFile("testdata/body1.json")
	if err = errors.Join(err, json.Unmarshal(values, want), unpack(stored, got)); err != nil {
		t.Fatal(err)
	}
	want.Plan.Resume = []byte{0x19, 0x1a} // the sample's is not JSON
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Wake{}, decision.Plan{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestExtensionsAreOptional(t *testing.T) {
	type fields struct {
		Text string
		At   time.Time
		On   bool
	}
	layout := func(c *codec, f *fields) {
		c.extension(1, func() { c.string(&f.Text) })
		c.extension(2, func() { c.time(&f.At) })
		c.extension(300, func() { c.bool(&f.On) })
	}
	for _, want := range []fields{{}, {Text: "\x00"}, {At: time.Unix(0, 0).UTC()}, {On: true}, {Text: "a", On: true}} {
		var writer codec
		layout(&writer, &want)
		reader, got := codec{data: writer.data, reading: true}, fields{}
		if layout(&reader, &got); got != want || len(reader.data) > 0 || reader.err != nil {
			t.Errorf("%+v came back as %+v, with %x left and error %v", want, got, reader.data, reader.err)
		}
		if (len(writer.data) == 0) != (want == fields{}) {
			t.Errorf("%+v was packed as %x", want, writer.data)
		}
	}
}

func TestUnknownFieldIsLeftToANewerWorker(t *testing.T) {
	c := codec{data: mustPack(t, fullWake())}
	c.extension(900, func() { c.string(new("from the future")) })
	if err := unpack(c.data, new(Wake)); err == nil || !strings.Contains(err.Error(), "field 900") || !strings.Contains(err.Error(), "newer worker") {
		t.Errorf("got %v", err)
	}
}

func TestDamagedBodyIsRefused(t *testing.T) {
	whole := format1Sample(t)
	for size := range whole {
		if err := unpack(whole[:size], new(Wake)); !errors.Is(err, errDamaged) {
			t.Errorf("the first %d bytes: %v", size, err)
		}
	}
	if err := unpack(append(whole, 0), new(Wake)); !errors.Is(err, errDamaged) {
		t.Errorf("one byte more: %v", err)
	}
	// Any bytes at all are refused, or else read as something that can be kept.
	whole = mustPack(t, fullWake())
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(1, len(whole)).Draw(t, "at")
		w := new(Wake)
		if unpack(slices.Concat(whole[:at-1], rapid.SliceOf(rapid.Byte()).Draw(t, "noise"), whole[at:]), w) == nil {
			if _, err := pack(w); err != nil {
				t.Fatal(err)
			}
		}
	})
}
