package table_test

import (
	"fmt"
	"log"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
	"github.com/mrbatch/mrbatch/mr/table"
)

// This job converts the readings from March on to Fahrenheit. The same code
// reads them from TSV or JSON Lines.
func Example() {
	fromMarch, err := table.ParseCondition("at>=2024-03-01")
	if err != nil {
		log.Fatal(err)
	}
	readings := &table.Table{Columns: []string{"at:day", "celsius"}}
	readings.Where = []table.Condition{fromMarch}
	job := mr.MapOnly{
		Frame: readings.Frame,
		Map: func(in *mr.Input, out *mr.Output) error {
			for row := range table.Rows(in) {
				celsius, ok := row.Number(1)
				if !ok {
					row.Reject(row.Problem(1, table.Num))
					continue
				}
				out.Text(row.Text(0)).Number(fmt.Appendf(nil, "%.1f", celsius.Float64()*1.8+32)).End()
			}
			return nil
		},
	}

	result, err := mrtest.Run("At;Celsius\n2024-02-29 12:00;3,5\n2024-03-01 12:00;7,5\n2024-03-02 12:00;n/a\n", job.Stage())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result.Output)
	fmt.Println(result.Stats.BadSamples[0].Reason)
	// Output:
	// 2024-03-01	45.5
	// celsius: "n/a" is not a number
}
