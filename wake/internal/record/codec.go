package record

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

var errDamaged = errors.New("it is cut short or damaged")

// codec packs values one after another, or unpacks them. Each method works in
// both directions, so that a layout is written down once, and packing and
// unpacking cannot disagree. After an error, values are left as they are.
type codec struct {
	data    []byte // written so far, or still to be read
	reading bool
	err     error
}

func (c *codec) fail(err error) {
	if c.err == nil {
		c.data, c.err = nil, err
	}
}

// extension packs an optional field after its tag. A field that has its zero
// value is left out. Calls must come in ascending order of tag.
func (c *codec) extension(tag uint64, field func()) {
	if c.reading {
		if next, size := binary.Uvarint(c.data); size > 0 && next == tag {
			c.data = c.data[size:]
			field()
		}
		return
	}
	before := len(c.data)
	c.data = binary.AppendUvarint(c.data, tag)
	start := len(c.data)
	// Every zero value packs as zero bytes only.
	field()
	if c.err == nil && len(bytes.TrimLeft(c.data[start:], "\x00")) == 0 {
		c.data = c.data[:before]
	}
}

// take reads n bytes, or returns nil if there are not that many.
func (c *codec) take(n int) (taken []byte) {
	if n < 0 || n > len(c.data) {
		c.fail(errDamaged)
		return nil
	}
	taken, c.data = c.data[:n:n], c.data[n:]
	return taken
}

func (c *codec) int64(v *int64) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, *v)
	} else if value, size := binary.Varint(c.data); size > 0 {
		*v, c.data = value, c.data[size:]
	} else {
		c.fail(errDamaged)
	}
}

func (c *codec) int(v *int) {
	wide := int64(*v)
	c.int64(&wide)
	if c.reading {
		*v = int(wide)
	}
}

func (c *codec) bool(v *bool) {
	var n int
	if *v {
		n = 1
	}
	c.int(&n)
	if c.reading {
		*v = n != 0
	}
}

// has notes whether an optional value follows, and reports it.
func (c *codec) has(present bool) bool {
	c.bool(&present)
	return present
}

func (c *codec) float(v *float64) {
	if !c.reading {
		c.data = binary.BigEndian.AppendUint64(c.data, math.Float64bits(*v))
	} else if b := c.take(8); b != nil {
		*v = math.Float64frombits(binary.BigEndian.Uint64(b))
	}
}

// time keeps the nanosecond, and reads back in UTC.
func (c *codec) time(v *time.Time) {
	if !c.has(!v.IsZero()) {
		return
	}
	seconds, nanoseconds := v.Unix(), v.Nanosecond()
	c.int64(&seconds)
	c.int(&nanoseconds)
	if c.reading {
		*v = time.Unix(seconds, int64(nanoseconds)).UTC()
	}
}

func (c *codec) string(v *string) { packText(c, v) }

func packText[T ~string | ~[]byte](c *codec, v *T) {
	size := len(*v)
	c.int(&size)
	if !c.reading {
		c.data = append(c.data, *v...)
	} else if size != 0 {
		*v = T(c.take(size))
	}
}

func packList[T any](c *codec, list *[]T, item func(*T)) {
	count := len(*list)
	c.int(&count)
	if c.reading && count != 0 {
		if count < 0 || count > len(c.data) { // an item takes a byte or more
			c.fail(errDamaged)
			return
		}
		*list = make([]T, count)
	}
	for i := range *list {
		item(&(*list)[i])
	}
}

func packOptional[T any](c *codec, v **T, value func(*T)) {
	if !c.has(*v != nil) {
		return
	}
	if c.reading {
		*v = new(T)
	}
	value(*v)
}

// packJSON is for values that are too rare to deserve a layout.
func packJSON[T any](c *codec, v *T) {
	var text []byte
	var err error
	if !c.reading {
		text, err = textutil.JSON(v)
	}
	packText(c, &text)
	if c.reading {
		err = json.Unmarshal(text, v)
	}
	if err != nil {
		c.fail(err)
	}
}
