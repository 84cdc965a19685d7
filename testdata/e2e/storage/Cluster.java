import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Scanner;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;

/**
 * Runs HDFS on loopback, with a standby and an active NameNode, and prints their addresses. It then
 * obeys lines of input, whose words are separated by tabs: "put FOLDER PATH" and "lock PATH".
 */
public class Cluster {
  public static void main(String[] args) throws Exception {
    Configuration conf = new HdfsConfiguration();
    conf.setLong("dfs.blocksize", 1 << 20); // so that reads cross blocks
    conf.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 10);
    conf.setInt("dfs.client.block.write.locateFollowingBlock.retries", 12);
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(conf, new File(args[0]))
            .nnTopology(MiniDFSNNTopology.simpleHATopology())
            .build();
    String[] addresses = {
      "127.0.0.1:" + cluster.getNameNodePort(0), "127.0.0.1:" + cluster.getNameNodePort(1)
    };
    // A client tries them in sorted order, and must fail over.
    int active = addresses[0].compareTo(addresses[1]) > 0 ? 0 : 1;
    cluster.transitionToActive(active);
    cluster.waitActive();
    FileSystem fs = cluster.getFileSystem(active);
    System.out.println(addresses[1 - active] + " " + addresses[active]);
    for (Scanner input = new Scanner(System.in, "UTF-8"); input.hasNextLine(); ) {
      String[] words = input.nextLine().split("\t");
      if (words[0].equals("lock")) {
        fs.setPermission(new Path(words[1]), new FsPermission("700"));
      } else {
        put(fs, Paths.get(words[1]), words[2]);
      }
      System.out.println("done");
    }
    System.exit(0);
  }

  static void put(FileSystem fs, java.nio.file.Path folder, String to) throws Exception {
    for (var file : Files.walk(folder).filter(Files::isRegularFile).toList()) {
      try (var out = fs.create(new Path(to + "/" + folder.relativize(file)))) {
        Files.copy(file, out);
      }
    }
  }
}
