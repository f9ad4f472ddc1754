// Package hadooptest compares mrbatch with real Hadoop in local mode: streaming
// jobs, SequenceFiles and Writables.
//
// Its tests need the build tag "hadoop", and Java, Maven, awk and Python.
// scripts/hadoop/compare runs them. The Java side of each is in testdata.
package hadooptest
