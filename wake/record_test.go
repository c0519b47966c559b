package wake

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

type body struct {
	Terms terms
	State state
}

// fullBody gives every field a value of its own, so that one which the layout
// lacks or misplaces is noticed.
func fullBody(t *testing.T) (b body, packed []byte) {
	t.Helper()
	n := 0
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		n++
		switch v.Kind() {
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Int:
			v.SetInt(int64(n))
		case reflect.Uint8:
			v.SetUint(uint64(n))
		case reflect.Float64:
			v.SetFloat(-float64(n) / 7)
		case reflect.String:
			v.SetString(fmt.Sprint("é\x00", n))
		case reflect.Pointer:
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
				fill(field)
			}
		}
	}
	fill(reflect.ValueOf(&b).Elem())
	b.State.Status, b.State.Due = "", time.Time{} // columns of the record
	packed, err := pack(&b.Terms, &b.State)
	if err != nil {
		t.Fatal(err)
	}
	return b, packed
}

func TestBodyKeepsEveryField(t *testing.T) {
	full, _ := fullBody(t)
	var watching, repeating body // flags are all alike in a full body
	watching.Terms.Condition.Watch, repeating.Terms.Condition.Repeat = true, true
	for _, want := range []body{{}, full, watching, repeating} {
		var got body
		packed, err := pack(&want.Terms, &want.State)
		if err = errors.Join(err, unpack(packed, &got.Terms, &got.State)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestBodyOfFormat1StaysReadable(t *testing.T) {
	text, err := os.ReadFile("testdata/body1.hex")
	if err != nil {
		t.Fatal(err)
	}
	stored, err := hex.DecodeString(strings.Join(strings.Fields(string(text)), ""))
	var got body
	if err = errors.Join(err, unpack(stored, &got.Terms, &got.State)); err != nil {
		t.Fatal(err)
	}
	want, _ := fullBody(t)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDamagedBodyIsRefused(t *testing.T) {
	_, whole := fullBody(t)
	for size := range whole {
		if err := unpack(whole[:size], new(terms), new(state)); !errors.Is(err, errDamaged) {
			t.Errorf("the first %d bytes: %v", size, err)
		}
	}
	if err := unpack(append(whole, 0), new(terms), new(state)); !errors.Is(err, errDamaged) {
		t.Errorf("one byte more: %v", err)
	}
	// Any bytes at all are refused, or else read as something that can be kept.
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(1, len(whole)).Draw(t, "at")
		var b body
		if unpack(slices.Concat(whole[:at-1], rapid.SliceOf(rapid.Byte()).Draw(t, "noise"), whole[at:]), &b.Terms, &b.State) == nil {
			if _, err := pack(&b.Terms, &b.State); err != nil {
				t.Fatal(err)
			}
		}
	})
}
