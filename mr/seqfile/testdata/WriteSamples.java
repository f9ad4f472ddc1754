import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Has Hadoop write the files beside this one. Run here: ../../../scripts/hadoop/hadoop WriteSamples.java */
public class WriteSamples {
  public static void main(String[] args) throws Exception {
    write("none", CompressionType.NONE, "default");
    for (String codec : new String[] {"default", "gzip", "snappy", "lz4", "bzip2"}) {
      write("record-" + codec, CompressionType.RECORD, codec);
      write("block-" + codec, CompressionType.BLOCK, codec);
    }
  }

  static void write(String name, CompressionType type, String codec) throws Exception {
    Configuration conf = new Configuration();
    conf.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem"); // no .crc files
    try (Writer out = SequenceFile.createWriter(conf, Writer.file(new Path(name + ".seq")),
        Writer.keyClass(VIntWritable.class), Writer.valueClass(Text.class),
        Writer.compression(type, new CompressionCodecFactory(conf).getCodecByName(codec)))) {
      out.append(new VIntWritable(-1), new Text(""));
      out.append(new VIntWritable(7), new Text("caf\u00e9"));
      out.sync();
      out.append(new VIntWritable(300), new Text("tide ".repeat(60)));
    }
  }
}
