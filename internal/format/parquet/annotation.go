package parquet

import (
	"fmt"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// meaning is a logical type, by its field in the union LogicalType.
type meaning int64

const (
	noMeaning        meaning = 0
	stringMeaning    meaning = 1
	mapMeaning       meaning = 2
	listMeaning      meaning = 3
	enumMeaning      meaning = 4
	decimalMeaning   meaning = 5
	dateMeaning      meaning = 6
	timeMeaning      meaning = 7
	timestampMeaning meaning = 8
	intervalMeaning  meaning = 9 // which only a converted type can say
	integerMeaning   meaning = 10
	nullMeaning      meaning = 11
	jsonMeaning      meaning = 12
	uuidMeaning      meaning = 14
	float16Meaning   meaning = 15
)

// The fields of the union TimeUnit.
const (
	millis = 1 + iota
	micros
	nanos
)

// An annotation is what a physical type stands for.
type annotation struct {
	meaning          meaning
	precision, scale int64
	bits, unit       int64
	signed, utc      bool
}

// parse reads a LogicalType. One that is unknown leaves no meaning.
func (a *annotation) parse(union member) {
	for logical := range union.fields() {
		if logical.id > int64(float16Meaning) {
			continue
		}
		a.meaning = meaning(logical.id)
		for m := range logical.fields() {
			switch moment := a.meaning == timeMeaning || a.meaning == timestampMeaning; {
			case a.meaning == decimalMeaning && m.id == 1:
				a.scale = m.int()
			case a.meaning == decimalMeaning && m.id == 2:
				a.precision = m.int()
			case a.meaning == integerMeaning && m.id == 1:
				a.bits = m.int()
			case a.meaning == integerMeaning && m.id == 2:
				a.signed = m.bool()
			case moment && m.id == 1:
				a.utc = m.bool()
			case moment && m.id == 2:
				for unit := range m.fields() {
					a.unit = unit.id
				}
			}
		}
	}
}

// setConverted takes a ConvertedType, which older files have in place of a logical one.
func (a *annotation) setConverted(converted int64) {
	const timeMillis, timestampMillis, uint8Type, int8Type = 7, 9, 11, 15
	meanings := [...]meaning{
		stringMeaning, mapMeaning, mapMeaning, listMeaning, enumMeaning, decimalMeaning, dateMeaning,
		timeMeaning, timeMeaning, timestampMeaning, timestampMeaning, 19: jsonMeaning, 21: intervalMeaning,
	}
	switch {
	case converted >= uint8Type && converted < int8Type+4:
		a.meaning, a.bits, a.signed = integerMeaning, 8<<((converted-uint8Type)%4), converted >= int8Type
	case converted >= 0 && converted < int64(len(meanings)):
		a.meaning, a.unit = meanings[converted], millis
		if converted == timeMillis+1 || converted == timestampMillis+1 {
			a.unit = micros
		}
	}
}

// conversion finds a leaf's type, as DuckDB does.
func (e *element) conversion(path string) conversion {
	if e.physical > fixedType || e.physical == fixedType && (e.length <= 0 || e.length > 1<<30) {
		damaged("the column %s has the physical type %d, of length %d", path, e.physical, e.length)
	}
	c := [...]conversion{
		booleanType: {t: types.Boolean.Type(), form: booleanForm, width: 1},
		int32Type:   {t: types.Integer.Type(), form: int32Form, width: 4},
		int64Type:   {t: types.BigInt.Type(), form: int64Form, width: 8},
		int96Type:   {t: types.Timestamp.Type(), form: int96Form, width: 12},
		floatType:   {t: types.Float.Type(), form: floatForm, width: 4},
		doubleType:  {t: types.Double.Type(), form: doubleForm, width: 8},
		bytesType:   {t: types.Blob.Type(), form: bytesForm},
		fixedType:   {t: types.Blob.Type(), form: bytesForm, width: e.length},
	}[e.physical]
	var fits bool
	switch {
	case e.meaning == decimalMeaning:
		fits = e.annotateDecimal(&c)
	case c.form == int32Form || c.form == int64Form:
		fits = e.annotateInteger(&c)
	case c.form == bytesForm:
		fits = e.annotateBytes(&c)
	default:
		fits = e.meaning == noMeaning || e.meaning == nullMeaning || e.meaning == timestampMeaning && e.physical == int96Type
	}
	if !fits {
		c.unreadable = fmt.Errorf("the column %s has the logical type %d on the physical type %d, which is not supported", path, e.meaning, e.physical)
	}
	return c
}

func (a *annotation) annotateDecimal(c *conversion) bool {
	const mostDigits = 300 // that a double holds
	switch {
	case a.precision < 1 || a.precision > mostDigits || a.scale < 0 || a.scale > a.precision:
		return false
	case c.form == bytesForm && a.precision > types.MaxPrecision:
		c.t, c.form, c.scale = types.Double.Type(), hugeDecimalForm, int(a.scale)
		return true
	case c.form == bytesForm:
		c.form = decimalForm
	case c.form != int32Form && c.form != int64Form || a.precision > types.MaxPrecision:
		return false
	}
	c.t = types.DecimalOf(int(a.precision), int(a.scale))
	return true
}

func (a *annotation) annotateInteger(c *conversion) bool {
	wide := c.form == int64Form
	switch a.meaning {
	case noMeaning:
	case nullMeaning:
		c.t = types.Type{}
	case dateMeaning:
		c.t = types.Date.Type()
		return !wide
	case integerMeaning:
		step, known := map[int64]types.Kind{8: 0, 16: 1, 32: 2, 64: 3}[a.bits]
		switch c.t = (types.TinyInt + step).Type(); {
		case a.signed:
		case wide:
			c.t, c.form = types.UBigInt.Type(), uint64Form
		default:
			c.t, c.form = (types.UTinyInt + step).Type(), uint32Form
		}
		return known && (a.bits == 64 || !wide)
	case timeMeaning:
		c.t, c.unit = types.Time.Type(), a.unit
		return a.unit >= millis && a.unit <= nanos
	case timestampMeaning:
		switch c.t, c.unit = types.Timestamp.Type(), a.unit; {
		case a.utc:
			c.t = types.TimestampTZ.Type()
		case a.unit == nanos:
			c.t, c.unit = types.TimestampNS.Type(), 0
		}
		return wide && a.unit >= millis && a.unit <= nanos
	default:
		return false
	}
	return true
}

func (a *annotation) annotateBytes(c *conversion) bool {
	switch a.meaning {
	case stringMeaning, enumMeaning:
		c.t = types.Varchar.Type()
	case jsonMeaning:
		c.t = types.JSON.Type()
	case uuidMeaning:
		c.t, c.form = types.UUID.Type(), uuidForm
		return c.width == 16
	case intervalMeaning:
		c.t, c.form = types.Interval.Type(), intervalForm
		return c.width == 12
	case float16Meaning:
		c.t, c.form = types.Float.Type(), float16Form
		return c.width == 2
	case dateMeaning, timeMeaning, timestampMeaning, integerMeaning:
		return false
	}
	return true
}
