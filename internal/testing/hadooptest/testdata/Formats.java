import java.io.PrintWriter;
import java.nio.file.Files;
import java.util.HexFormat;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Has Hadoop read and write Writables and SequenceFiles. Each line of the file args[0] is a request. */
public class Formats {
  static final Configuration conf = new Configuration();
  static final HexFormat hex = HexFormat.of();

  public static void main(String[] args) throws Exception {
    try (PrintWriter out = new PrintWriter(System.out)) {
      for (String request : Files.readAllLines(java.nio.file.Path.of(args[0]))) {
        String[] words = request.split(" ", -1);
        switch (words[0]) {
          case "describe" -> describe(make(words[1], words[2]), out);
          case "read" -> read(words[1], Long.parseLong(words[2]), out);
          case "write" -> write(words[1], words[2], words[3], words[4]);
          default -> throw new IllegalArgumentException(request);
        }
      }
    }
  }

  /** Builds a Writable from its value, not from its encoding: hex for bytes, and the bit pattern of a float. */
  static Writable make(String name, String value) {
    return switch (name.substring(name.lastIndexOf('.') + 1)) {
      case "Text" -> new Text(hex.parseHex(value));
      case "BytesWritable" -> new BytesWritable(hex.parseHex(value));
      case "IntWritable" -> new IntWritable(Integer.parseInt(value));
      case "LongWritable" -> new LongWritable(Long.parseLong(value));
      case "VIntWritable" -> new VIntWritable(Integer.parseInt(value));
      case "VLongWritable" -> new VLongWritable(Long.parseLong(value));
      case "FloatWritable" -> new FloatWritable(Float.intBitsToFloat(Integer.parseUnsignedInt(value)));
      case "DoubleWritable" -> new DoubleWritable(Double.longBitsToDouble(Long.parseUnsignedLong(value)));
      case "BooleanWritable" -> new BooleanWritable(Boolean.parseBoolean(value));
      case "NullWritable" -> NullWritable.get();
      default -> throw new IllegalArgumentException(name);
    };
  }

  static String bytesOf(Writable value) throws Exception {
    DataOutputBuffer buffer = new DataOutputBuffer();
    value.write(buffer);
    return hex.formatHex(buffer.getData(), 0, buffer.getLength());
  }

  static void describe(Writable value, PrintWriter out) throws Exception {
    out.println(bytesOf(value) + " " + value.hashCode() + " " + hex.formatHex(value.toString().getBytes("UTF-8")));
  }

  /** Prints the records of a file, split by split as a job would read them. */
  static void read(String file, long splitSize, PrintWriter out) throws Exception {
    long size = Files.size(java.nio.file.Path.of(file));
    for (long start = 0; start < size; start += splitSize) {
      var split = new org.apache.hadoop.mapred.FileSplit(new Path(file), start, Math.min(splitSize, size - start), new String[0]);
      var in = new org.apache.hadoop.mapred.SequenceFileRecordReader<Writable, Writable>(conf, split);
      for (Writable key = in.createKey(), value = in.createValue(); in.next(key, value); ) {
        out.println(bytesOf(key) + " " + bytesOf(value));
      }
      in.close();
    }
    out.println("end");
  }

  /** Writes the lines of a text file as records: its number, and its text. */
  static void write(String file, String lines, String type, String codec) throws Exception {
    try (SequenceFile.Writer out = SequenceFile.createWriter(conf, SequenceFile.Writer.file(new Path(file)),
        SequenceFile.Writer.keyClass(LongWritable.class), SequenceFile.Writer.valueClass(Text.class),
        SequenceFile.Writer.compression(CompressionType.valueOf(type), new CompressionCodecFactory(conf).getCodecByClassName(codec)))) {
      long number = 0;
      for (String line : Files.readAllLines(java.nio.file.Path.of(lines))) {
        out.append(new LongWritable(number++), new Text(line));
      }
    }
  }
}
