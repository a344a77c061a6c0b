<?xml version="1.0" encoding="UTF-8"?>
<?metadataRepository version="1.2.0"?>
<repository name="Heatline" type="org.eclipse.equinox.internal.p2.metadata.repository.LocalMetadataRepository" version="1">
  <properties/>
  <units>
    <unit id="heatline.eclipse" version="@VERSION@">
      <update id="heatline.eclipse" range="[0.0.0,@VERSION@)" severity="0"/>
      <provides>
        <provided namespace="org.eclipse.equinox.p2.iu" name="heatline.eclipse" version="@VERSION@"/>
        <provided namespace="osgi.bundle" name="heatline.eclipse" version="@VERSION@"/>
        <provided namespace="org.eclipse.equinox.p2.eclipse.type" name="bundle" version="1.0.0"/>
      </provides>
      <!-- These bring in the other bundles of the manifest. -->
      <requires>
        <required namespace="osgi.bundle" name="org.eclipse.debug.ui" range="3.17.100"/>
        <required namespace="osgi.bundle" name="org.eclipse.ui.ide" range="3.20.0"/>
        <required namespace="osgi.bundle" name="org.eclipse.ui.editors" range="3.14.400"/>
      </requires>
      <artifacts><artifact classifier="osgi.bundle" id="heatline.eclipse" version="@VERSION@"/></artifacts>
      <touchpoint id="org.eclipse.equinox.p2.osgi" version="1.0.0"/>
      <touchpointData>
        <instructions>
          <instruction key="manifest">Bundle-SymbolicName: heatline.eclipse;singleton:=true&#xA;Bundle-Version: @VERSION@&#xA;</instruction>
        </instructions>
      </touchpointData>
    </unit>
    <unit id="heatline.feature.feature.jar" version="@VERSION@">
      <provides>
        <provided namespace="org.eclipse.equinox.p2.iu" name="heatline.feature.feature.jar" version="@VERSION@"/>
        <provided namespace="org.eclipse.equinox.p2.eclipse.type" name="feature" version="1.0.0"/>
        <provided namespace="org.eclipse.update.feature" name="heatline.feature" version="@VERSION@"/>
      </provides>
      <filter>(org.eclipse.update.install.features=true)</filter>
      <artifacts><artifact classifier="org.eclipse.update.feature" id="heatline.feature" version="@VERSION@"/></artifacts>
      <touchpoint id="org.eclipse.equinox.p2.osgi" version="1.0.0"/>
      <touchpointData><instructions><instruction key="zipped">true</instruction></instructions></touchpointData>
    </unit>
    <unit id="heatline.feature.feature.group" version="@VERSION@" singleton="false">
      <update id="heatline.feature.feature.group" range="[0.0.0,@VERSION@)" severity="0"/>
      <properties>
        <property name="org.eclipse.equinox.p2.name" value="Heatline"/>
        <property name="org.eclipse.equinox.p2.description" value="Profile on the cluster, see it in your editor."/>
        <property name="org.eclipse.equinox.p2.type.group" value="true"/>
      </properties>
      <provides>
        <provided namespace="org.eclipse.equinox.p2.iu" name="heatline.feature.feature.group" version="@VERSION@"/>
      </provides>
      <requires>
        <required namespace="org.eclipse.equinox.p2.iu" name="heatline.eclipse" range="[@VERSION@,@VERSION@]"/>
        <required namespace="org.eclipse.equinox.p2.iu" name="heatline.feature.feature.jar" range="[@VERSION@,@VERSION@]">
          <filter>(org.eclipse.update.install.features=true)</filter>
        </required>
      </requires>
      <touchpoint id="null" version="0.0.0"/>
    </unit>
    <unit id="heatline.category" version="@VERSION@">
      <properties>
        <property name="org.eclipse.equinox.p2.name" value="Heatline"/>
        <property name="org.eclipse.equinox.p2.type.category" value="true"/>
      </properties>
      <provides><provided namespace="org.eclipse.equinox.p2.iu" name="heatline.category" version="@VERSION@"/></provides>
      <requires>
        <required namespace="org.eclipse.equinox.p2.iu" name="heatline.feature.feature.group" range="[@VERSION@,@VERSION@]"/>
      </requires>
      <touchpoint id="null" version="0.0.0"/>
    </unit>
  </units>
</repository>
