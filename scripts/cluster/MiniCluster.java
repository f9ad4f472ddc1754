import java.io.File;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider;
import org.apache.hadoop.mapred.ShuffleHandler;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/**
 * HDFS and YARN with one node, in one JVM. with-cluster starts it, and describes its options.
 *
 * <p>It writes its clients' settings to DIR/conf, and then the address of its {@link Control} port to DIR/ready.
 */
public class MiniCluster {
  private final Path dir;
  private final Configuration client;
  private final Configuration server = serverSettings();

  public static void main(String[] args) throws Exception {
    // Hadoop's threads would keep a JVM alive whose main has failed, or whose parent is gone.
    Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    ProcessHandle.current().parent().orElseThrow().onExit().thenRun(() -> System.exit(1));
    new MiniCluster(Path.of(args[0]), clientSettings(args[1], args[2])).run(List.of(args[3].split(" ")));
  }

  MiniCluster(Path dir, Configuration client) {
    this.dir = dir;
    this.client = client;
    client.forEach(setting -> server.set(setting.getKey(), setting.getValue()));
  }

  private void run(List<String> options) throws Exception {
    String keytab = options.contains("--kerberos") ? dir.resolve("kdc/keytab").toString() : null;
    if (keytab != null) {
      requireKerberos(keytab);
    } else {
      UserGroupInformation.setConfiguration(server); // before anything reads the default groups
    }
    if (options.contains("--kms")) {
      set("hadoop.security.key.provider.path", KeyServer.start(dir.resolve("kms"), keytab));
    }
    MiniDFSCluster hdfs = startHdfs(options.contains("--ha"));
    MiniYARNCluster yarn = options.contains("--no-yarn") ? null : startYarn();
    writeSettings();
    Control control = new Control(server, hdfs, yarn);
    try (ServerSocket port = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      Files.move(Files.writeString(dir.resolve("starting"), "127.0.0.1:" + port.getLocalPort()), dir.resolve("ready"));
      control.serve(port);
    }
  }

  private void set(String key, String value) {
    client.set(key, value);
    server.set(key, value);
  }

  private void requireKerberos(String keytab) throws Exception {
    String principal = "hdfs/localhost@MRBATCH.TEST";
    set("hadoop.security.authentication", "kerberos");
    // The servers offer every protection, so that a test can choose.
    client.set("hadoop.rpc.protection", "privacy");
    server.set("hadoop.rpc.protection", "privacy,integrity,authentication");
    set("dfs.data.transfer.protection", "privacy");
    set("dfs.encrypt.data.transfer.cipher.suites", "AES/CTR/NoPadding");
    set("dfs.block.access.token.enable", "true");
    for (String role : new String[] {"dfs.namenode", "dfs.datanode"}) {
      set(role + ".kerberos.principal", principal);
      server.set(role + ".keytab.file", keytab);
    }
    for (String role : new String[] {"yarn.resourcemanager", "yarn.nodemanager"}) {
      set(role + ".principal", principal);
      server.set(role + ".keytab", keytab);
    }
    server.set("dfs.web.authentication.kerberos.principal", "HTTP/localhost@MRBATCH.TEST");
    server.set("dfs.web.authentication.kerberos.keytab", keytab);
    server.set("ignore.secure.ports.for.testing", "true");
    UserGroupInformation.setConfiguration(server);
    UserGroupInformation.loginUserFromKeytab(principal, keytab);
  }

  private MiniDFSCluster startHdfs(boolean ha) throws Exception {
    var builder = new MiniDFSCluster.Builder(server, new File(dir.toFile(), "hdfs")).numDataNodes(ha ? 3 : 2);
    if (ha) {
      builder.nnTopology(new MiniDFSNNTopology().addNameservice(new MiniDFSNNTopology.NSConf("pair")
          .addNN(new MiniDFSNNTopology.NNConf("nn0")).addNN(new MiniDFSNNTopology.NNConf("nn1"))));
    }
    MiniDFSCluster hdfs = builder.build();
    hdfs.waitActive();
    if (ha) {
      hdfs.transitionToActive(0);
      set("fs.defaultFS", "hdfs://pair");
      set("dfs.nameservices", "pair");
      set("dfs.ha.namenodes.pair", "nn0,nn1");
      set("dfs.client.failover.proxy.provider.pair", ConfiguredFailoverProxyProvider.class.getName());
      // Hadoop takes an address in either form.
      set("dfs.namenode.rpc-address.pair.nn0", "hdfs://127.0.0.1:" + hdfs.getNameNodePort(0));
      set("dfs.namenode.rpc-address.pair.nn1", "127.0.0.1:" + hdfs.getNameNodePort(1));
    } else {
      set("fs.defaultFS", "hdfs://127.0.0.1:" + hdfs.getNameNodePort());
    }
    var tmp = new org.apache.hadoop.fs.Path("/tmp");
    FileSystem.get(server).mkdirs(tmp);
    FileSystem.get(server).setPermission(tmp, new FsPermission((short) 01777));
    return hdfs;
  }

  private MiniYARNCluster startYarn() {
    MiniYARNCluster yarn = new MiniYARNCluster("yarn", 1, 1, 1);
    yarn.init(server);
    yarn.start();
    for (String address : new String[] {"address", "scheduler.address", "webapp.address"}) {
      client.set("yarn.resourcemanager." + address, yarn.getConfig().get("yarn.resourcemanager." + address));
    }
    return yarn;
  }

  private void writeSettings() throws Exception {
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
    conf.set("dfs.ls.limit", "10");
    conf.set("hadoop.user.group.static.mapping.overrides", "ann=staff,secret;guest=;etl=supergroup");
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
}
