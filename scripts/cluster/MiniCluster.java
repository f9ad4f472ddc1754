import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapred.ShuffleHandler;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/**
 * HDFS with two datanodes and YARN with one node, in one JVM. with-cluster starts it.
 *
 * <p>It writes its clients' settings to DIR/conf, and then the address of its control port to DIR/ready. A test sends
 * that port one line (see {@link #obey}) and gets one line back.
 */
public class MiniCluster {
  private final Path dir;
  private final MiniDFSCluster hdfs;
  private final MiniYARNCluster yarn;
  private final List<MiniDFSCluster.DataNodeProperties> stopped = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    // Hadoop's threads would keep a JVM alive whose main has failed, or whose parent is gone.
    Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    ProcessHandle.current().parent().orElseThrow().onExit().thenRun(() -> System.exit(1));
    new MiniCluster(Path.of(args[0]), args[1], args[2]).serve();
  }

  MiniCluster(Path dir, String javaOptions, String agentOption) throws Exception {
    this.dir = dir;
    Configuration client = clientSettings(javaOptions, agentOption);
    Configuration server = serverSettings();
    client.forEach(setting -> server.set(setting.getKey(), setting.getValue()));

    hdfs = new MiniDFSCluster.Builder(server, new File(dir.toFile(), "hdfs")).numDataNodes(2).build();
    hdfs.waitActive();
    var tmp = new org.apache.hadoop.fs.Path("/tmp");
    hdfs.getFileSystem().mkdirs(tmp);
    hdfs.getFileSystem().setPermission(tmp, new FsPermission((short) 01777));
    server.set("fs.defaultFS", "hdfs://127.0.0.1:" + hdfs.getNameNodePort());

    yarn = new MiniYARNCluster("yarn", 1, 1, 1);
    yarn.init(server);
    yarn.start();

    client.set("fs.defaultFS", server.get("fs.defaultFS"));
    for (String address : new String[] {"address", "scheduler.address", "webapp.address"}) {
      client.set("yarn.resourcemanager." + address, yarn.getConfig().get("yarn.resourcemanager." + address));
    }
    try (OutputStream out = Files.newOutputStream(Files.createDirectories(dir.resolve("conf")).resolve("core-site.xml"))) {
      client.writeXml(out);
    }
    // Hadoop's defaults for YARN and MapReduce are loaded after core-site.xml, and would overrule it.
    for (String site : new String[] {"hdfs-site.xml", "yarn-site.xml", "mapred-site.xml"}) {
      Files.copy(dir.resolve("conf/core-site.xml"), dir.resolve("conf").resolve(site));
    }
  }

  /** Small blocks, so that a small file has several; small JVMs; and short waits. */
  private static Configuration clientSettings(String javaOptions, String agentOption) {
    Configuration conf = new Configuration(false);
    conf.set("dfs.blocksize", "1048576");
    conf.set("dfs.replication", "2");
    conf.set("mapreduce.framework.name", "yarn");
    conf.set("mapreduce.application.classpath", System.getProperty("java.class.path"));
    conf.set("yarn.application.classpath", "$PWD");
    conf.set("yarn.app.mapreduce.am.command-opts", "-Xmx256m " + javaOptions + " " + agentOption);
    conf.set("yarn.app.mapreduce.am.resource.mb", "512");
    for (String task : new String[] {"map", "reduce"}) {
      conf.set("mapreduce.admin." + task + ".child.java.opts", javaOptions);
      conf.set("mapreduce." + task + ".maxattempts", "2");
    }
    conf.set("mapreduce.job.reduce.slowstart.completedmaps", "1");
    conf.set("mapreduce.client.completion.pollinterval", "200");
    conf.set("mapreduce.client.progressmonitor.pollinterval", "200");
    conf.set("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "100");
    // There is no history server. Its default address may be another program's, so no client is to try it.
    conf.set("mapreduce.jobhistory.address", "");
    return conf;
  }

  private static Configuration serverSettings() {
    Configuration conf = new Configuration();
    conf.set("dfs.heartbeat.interval", "1");
    conf.set("fs.trash.interval", "60");
    conf.set("dfs.namenode.safemode.extension", "0");
    conf.set("yarn.resourcemanager.hostname", "127.0.0.1");
    conf.set("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "100");
    conf.set("yarn.scheduler.minimum-allocation-mb", "128");
    conf.set("yarn.scheduler.capacity.root.queues", "default");
    conf.set("yarn.scheduler.capacity.root.default.capacity", "100");
    conf.set("yarn.scheduler.capacity.maximum-am-resource-percent", "0.5");
    conf.set("yarn.minicluster.yarn.nodemanager.resource.memory-mb", "3072");
    conf.set("yarn.nodemanager.disk-health-checker.enable", "false");
    conf.set("yarn.nodemanager.aux-services", ShuffleHandler.MAPREDUCE_SHUFFLE_SERVICEID);
    conf.set("yarn.nodemanager.aux-services.mapreduce_shuffle.class", ShuffleHandler.class.getName());
    conf.set("mapreduce.shuffle.port", "0");
    return conf;
  }

  private void serve() throws Exception {
    try (ServerSocket control = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      Files.move(Files.writeString(dir.resolve("starting"), "127.0.0.1:" + control.getLocalPort()), dir.resolve("ready"));
      while (true) {
        try (Socket test = control.accept()) {
          String line = new BufferedReader(new InputStreamReader(test.getInputStream())).readLine();
          new PrintStream(test.getOutputStream()).println(obey(String.valueOf(line)));
        }
      }
    }
  }

  /**
   * Carries out "stop datanode", "stop namenode", "restart" (whatever is stopped), "state APPLICATION_ID", or
   * "stripe DIR", which turns erasure coding on there and makes the empty file DIR/striped.
   */
  private String obey(String command) throws Exception {
    if (command.startsWith("stripe ")) {
      var striped = new org.apache.hadoop.fs.Path(command.substring("stripe ".length()), "striped");
      hdfs.getFileSystem().setErasureCodingPolicy(striped.getParent(), "RS-6-3-1024k");
      hdfs.getFileSystem().create(striped).close();
      return "ok";
    }
    if (command.startsWith("state ")) {
      for (RMApp app : yarn.getResourceManager().getRMContext().getRMApps().values()) {
        if (command.equals("state " + app.getApplicationId())) {
          return app.createApplicationState() + " " + app.getFinalApplicationStatus();
        }
      }
      return "unknown application";
    }
    switch (command) {
      case "stop datanode" -> stopped.add(hdfs.stopDataNode(0));
      case "stop namenode" -> hdfs.shutdownNameNode(0);
      case "restart" -> restart();
      default -> {
        return "unknown command";
      }
    }
    return "ok";
  }

  private void restart() throws Exception {
    while (!stopped.isEmpty()) {
      hdfs.restartDataNode(stopped.remove(0), true);
    }
    if (hdfs.getNameNode() == null) {
      hdfs.restartNameNode(true);
    }
    hdfs.waitActive();
    hdfs.triggerBlockReports();
  }
}
